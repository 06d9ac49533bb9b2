import { defineKernel, f32, input, output } from '@warpline/core/kernel';

export default defineKernel(
  { values: input(f32), sums: output(f32) },
  function total({ values, sums }, t) {
    const partial = t.localArray('f32', 64);
    const id = t.localId.x;
    partial[id] = values[t.globalId.x];
    t.barrier();

    for (let stride = 32; stride > 0; stride >>= 1) {
      if (id < stride) partial[id] += partial[id + stride];
      // t.barrier();
    }
    if (id === 0) sums[t.groupId.x] = partial[0];
  },
);
