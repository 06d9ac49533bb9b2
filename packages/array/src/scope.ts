import { BufferView, type DeviceBuffer, type Dtype } from '@warpline/core';
import { invalid, show } from '@warpline/kit';
import { rowMajorStrides, type Shape } from './layout.js';
import { NdArray } from './nd-array.js';

/** The memory of the arrays made in the innermost scope. */
let made: DeviceBuffer[] | undefined;

/** A row-major array that owns a buffer, and belongs to the innermost scope. */
export function ownerOf<T extends Dtype>(buffer: DeviceBuffer<T>, shape: Shape): NdArray<T> {
  made?.push(buffer);
  return new NdArray(buffer, { shape, strides: rowMajorStrides(shape), offset: 0 }, buffer);
}

/** Runs `fn` so that no scope disposes what it makes, as for results that a promise gives later. */
export function unscoped<Result>(fn: () => Result): Result {
  const outer = made;
  made = undefined;
  try {
    return fn();
  } finally {
    made = outer;
  }
}

/** The buffers that a value holds, in lists, maps and objects too. */
function buffersIn(value: unknown): BufferView[] {
  const seen = new Set<object>();
  const visit = (each: unknown): void => {
    if (typeof each === 'object' && each !== null && !ArrayBuffer.isView(each)) seen.add(each);
  };
  visit(value);
  for (const each of seen) {
    if (each instanceof NdArray) seen.add(each.buffer);
    else if (each instanceof Map || each instanceof Set) each.forEach(visit);
    else if (!(each instanceof BufferView)) Object.values(each).forEach(visit);
  }
  return [...seen].filter((each) => each instanceof BufferView) as BufferView[];
}

/**
 * Runs `fn`, and disposes the arrays that it made, except those that it returns or returns a view of. They may be in
 * lists and objects, and then belong to the scope around this one.
 *
 * @example
 * const centred = scope(() => map((value, m) => value - m, [x, mean(x)])); // the mean is freed
 */
export function scope<Result>(fn: () => Result): Result {
  if (typeof fn !== 'function') throw invalid(`scope takes a function, but got ${show(fn)}.`);
  if (Object.prototype.toString.call(fn) === '[object AsyncFunction]')
    throw invalid('scope: the function is async, and the scope would end at its first await. Await outside.');
  const outer = made;
  const own: DeviceBuffer[] = (made = []);
  let kept: BufferView[] = [];
  try {
    const result = fn();
    kept = buffersIn(result);
    return result;
  } finally {
    made = outer;
    const returned = new Set(kept);
    for (const buffer of own) {
      if (returned.has(buffer) || (!buffer.disposed && kept.some((view) => view.overlaps(buffer))))
        outer?.push(buffer);
      else buffer.dispose();
    }
  }
}
