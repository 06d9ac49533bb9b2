/** Setting the elements of any view to those of another, or to one value. */
import { sizeOf, type Scalar } from '@warpline/core';
import type { Executor } from '@warpline/kit';
import { unsignedOf } from '../dtypes.js';
import { countOf, isContiguous, type Strided } from '../layout.js';
import { applyFunction } from './apply.js';
import { builtIn, valueTypeOf } from './elements.js';

const identity = /* @__PURE__ */ builtIn(
  ([dtype]) => `${valueTypeOf(dtype!)} apply(${valueTypeOf(dtype!)} x) { return x; }`,
);

/** Copies the bits of each element between views of one dtype, which do not overlap. `from` broadcasts to `to`. */
export function copyElements(executor: Executor, from: Strided, to: Strided): void {
  const count = countOf(to.shape);
  if (count === 0) return;
  // A CPU's own copy beats any kernel, but within one buffer it goes through scratch memory.
  const isOneRun = count === countOf(from.shape) && isContiguous(from) && isContiguous(to);
  if (executor.info.kind === 'cpu' && isOneRun && !from.buffer.overlaps(to.buffer))
    return void executor.stream.copy({
      from: from.buffer.subarray(from.offset, from.offset + count),
      to: to.buffer.subarray(to.offset, to.offset + count),
    });
  // Floats move as integers, which keep a NaN's bits and share their kernels.
  const { dtype } = to.buffer;
  const bits = dtype === 'c128' ? dtype : unsignedOf(sizeOf(dtype));
  applyFunction(executor, identity([bits], bits), to, [from]);
}

/** `value` is one that the view's dtype holds. */
export function fillElements(executor: Executor, to: Strided, value: Scalar): void {
  if (isContiguous(to))
    return void executor.stream.fill(to.buffer.subarray(to.offset, to.offset + countOf(to.shape)), value);
  executor.withScratch(to.buffer.dtype, 1, (buffer) => {
    executor.stream.fill(buffer, value);
    copyElements(executor, { buffer, shape: [], strides: [], offset: 0 }, to);
  });
}
