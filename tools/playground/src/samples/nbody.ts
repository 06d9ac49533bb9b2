import {
  defineKernel,
  i32,
  input,
  output,
  vec4f,
} from '@warpline/core/kernel';

export default defineKernel(
  { n: i32, bodies: input(vec4f), accelerations: output(vec4f) },
  function nbody({ n, bodies, accelerations }, t) {
    const cached = t.localArray('vec4f', 64);
    const self = bodies[t.globalId.x].xyz;
    let sum = t.vec3f(0);

    for (let start = 0; start < n; start += 64) {
      cached[t.localId.x] = bodies[start + t.localId.x];
      t.barrier();
      for (let j = 0; j < 64; j++) {
        const r = t.sub(cached[j].xyz, self);
        const inverse = t.rsqrt(t.dot(r, r) + 0.01);
        sum = t.mad(r, cached[j].w * inverse ** 3, sum);
      }
      t.barrier();
    }
    accelerations[t.globalId.x] = t.vec4f(sum, t.length(sum));
  },
);
