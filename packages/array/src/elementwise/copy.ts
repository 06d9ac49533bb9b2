import { sizeOf } from '@warpline/core';
import { precisionOf, repeat, template, type Executor } from '@warpline/kit';
import { countOf, mergeAxes, type Strided } from '../layout.js';

const WORDS: Readonly<Record<number, string>> = {
  1: 'uchar',
  2: 'ushort',
  4: 'uint',
  8: 'uint2',
  16: 'uint4',
};

const kernelFor = template<{ size: number; rank: number }>(
  'copy_elements',
  (_, { size, rank }) => `
  kernel void copy_elements(
      global const uchar *from, global uchar *to, uint from_at, uint to_at
      ${repeat(rank, (axis) => `, uint length${axis}, int from_stride${axis}, int to_stride${axis}`)}) {
    uint rest = get_global_id(0);
    ${repeat(
      rank,
      (axis) => `
    from_at += rest % length${axis} * from_stride${axis};
    to_at += rest % length${axis} * to_stride${axis};
    rest /= length${axis};`,
    )}
    ((global ${WORDS[size]} *)to)[to_at] = ((global const ${WORDS[size]} *)from)[from_at];
  }`,
);

/** Copies the bits of each element between views of one shape and dtype, which do not overlap. */
export function copyElements(executor: Executor, from: Strided, to: Strided): void {
  const count = countOf(to.shape);
  if (count === 0) return;
  const axes = mergeAxes(to.shape, [from.strides, to.strides]).reverse();
  const kernel = kernelFor(precisionOf('u32'), { size: sizeOf(to.buffer.dtype), rank: axes.length });
  const steps = axes.flatMap(({ length, strides }) => [length, ...strides]);
  executor.launch(kernel, { global: count }, [from.buffer, to.buffer, from.offset, to.offset, ...steps]);
}
