import { WarplineError, type DeviceBuffer, type Dtype, type Stream } from '@warpline/core';
import { countOf, MOST_ELEMENTS, showShape, type Shape } from './layout.js';

export function checkSize(subject: string, shape: Shape): void {
  if (countOf(shape) <= MOST_ELEMENTS) return;
  const problem = `${subject}: an array of shape ${showShape(shape)} would have over 2³¹ elements`;
  throw new WarplineError('limit', `${problem}. Work on it in parts.`);
}

/** Memory for a row-major array, with unspecified contents. */
export function allocate<T extends Dtype>(
  subject: string,
  stream: Stream,
  dtype: T,
  shape: Shape,
): DeviceBuffer<T> {
  checkSize(subject, shape);
  return stream.alloc(dtype, countOf(shape));
}
