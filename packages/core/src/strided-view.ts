import { BufferView } from './buffer.js';
import type { Dtype } from './dtype.js';
import { invalidArgument } from './errors.js';

/** Elements of a buffer along some axes, such as an array from `@warpline/array`. A kernel takes a contiguous one. */
export interface StridedView<T extends Dtype = Dtype> {
  readonly buffer: BufferView<T>;
  readonly shape: readonly number[];
  /** In elements, as is the offset. */
  readonly strides: readonly number[];
  readonly offset: number;
}

/** The buffer that a contiguous row-major view stands for. Anything but a view is given back. */
export function flattened(value: unknown, label: string): unknown {
  const { buffer, shape, strides, offset } = (value ?? {}) as StridedView;
  if (!(strides && buffer instanceof BufferView)) return value;
  let count = 1;
  for (let axis = shape.length - 1; axis >= 0; count *= shape[axis--]!) {
    if (shape[axis] === 1 || strides[axis] === count || shape.includes(0)) continue;
    const found = `${label} has the shape [${shape.join(', ')}] and the strides [${strides.join(', ')}]`;
    throw invalidArgument(`${found}, so it is not contiguous and row-major. Pass a copy().`);
  }
  return buffer.subarray(offset, offset + count);
}
