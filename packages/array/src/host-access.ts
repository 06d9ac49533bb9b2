/** Reading and writing any view from the host, in the order that a buffer's own `read` and `write` keep. */
import { sizeOf, type BufferView, type Dtype, type HostArray, type HostData } from '@warpline/core';
import { Executor, invalid } from '@warpline/kit';
import { copyElements } from './elementwise/copy.js';
import { allocate } from './allocate.js';
import {
  countOf,
  isContiguous,
  repeatsElements,
  rowMajorStrides,
  showShape,
  type Strided,
} from './layout.js';

/** The elements of a contiguous view. */
export function runOf<T extends Dtype>({ buffer, shape, offset }: Strided<T>): BufferView<T> {
  const count = countOf(shape);
  return count === buffer.length ? buffer : buffer.subarray(offset, offset + count);
}

/** A read follows all work on its memory, on any stream, and all later work follows it. */
function separateUses({ buffer, offset }: Strided): void {
  void buffer.subarray(offset, offset + 1).read();
}

export function readElements<T extends Dtype>(view: Strided<T>): Promise<HostArray<T>> {
  if (isContiguous(view)) return runOf(view).read();
  const { shape, buffer } = view;
  const { stream } = buffer.device;
  separateUses(view);
  const packed = allocate('read', stream, buffer.dtype, shape);
  try {
    copyElements(new Executor(stream), view, {
      buffer: packed,
      shape,
      strides: rowMajorStrides(shape),
      offset: 0,
    });
    separateUses(view);
    return packed.read();
  } finally {
    packed.dispose();
  }
}

export function writeElements<T extends Dtype>(view: Strided<T>, data: HostData<T>): void {
  const { shape, buffer } = view;
  const { device, dtype } = buffer;
  if (ArrayBuffer.isView(data) && data.byteLength !== countOf(shape) * sizeOf(dtype)) {
    const has = `the ${data.constructor.name} has ${(data as Float32Array).length} elements`;
    throw invalid(`write: ${has}, but the array is ${dtype} ${showShape(shape)}.`);
  }
  if (isContiguous(view)) return runOf(view).write(data);
  if (repeatsElements(view)) throw invalid('write: the array is broadcast, so its elements share places.');
  if (device.capturing) throw invalid('write cannot be part of a graph. Call copy() with out.');
  const packed = device.upload(data, dtype);
  try {
    separateUses(view);
    const from = { buffer: packed, shape, strides: rowMajorStrides(shape), offset: 0 };
    copyElements(new Executor(device.stream), from, view);
    separateUses(view);
  } finally {
    packed.dispose();
  }
}
