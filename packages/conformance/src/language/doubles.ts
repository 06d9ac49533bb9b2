/** `double` in every place that a value can be. None of the expected values fits a float. */
import type { KernelCase } from './kernel-case.js';

const X = Float64Array.from({ length: 32 }, (_, index) => (index - 11.1) / 7);
const at = (index: number): number => X[index]!;
const each = (count: number, value: (index: number) => number): Float64Array<ArrayBuffer> =>
  Float64Array.from({ length: count }, (_, index) => value(index));

export const DOUBLE_CASES: readonly KernelCase[] = [
  {
    name: 'doubles in structs, unions, constant tables and private arrays',
    source: `typedef struct { char tag; double3 at; float weight; double mass; } Body;
    constant double table[] = { 0.1, 0.2, -1e300, DBL_MIN / 4 };
    Body heavier(Body body) { body.mass += 0.1; body.at.zx = body.at.xz; return body; }
    kernel void test(global double *out, global const double *x, int n) {
      Body bodies[3];
      for (int i = 0; i < n; i++) bodies[i] = (Body){ i, vload3(i, x + 1), 2, x[i] };
      Body body = heavier(bodies[n - 2]);
      vstore3(body.at, 0, out + 1);
      out[0] = body.mass;
      for (int i = 0; i <= n; i++) out[4 + i] = table[i];
      union { double value; uint words[2]; } cut = { x[0] };
      cut.words[n - 2] ^= 1u << 31;
      out[8] = cut.value;
      out[9] = as_double(as_float2(x[1]));
    }`,
    inputs: [X, 3],
    expected: Float64Array.of(at(1) + 0.1, at(6), at(5), at(4), 0.1, 0.2, -1e300, 2 ** -1024, -at(0), at(1)),
    features: ['f64'],
  },
  {
    name: 'wide vectors of doubles compare, select and shuffle',
    source: `kernel void test(global double16 *out, global const double16 *x) {
      double16 a = x[0], b = shuffle(x[1], (ulong16)(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
      *out = a < 0.1 ? b : -a;
    }`,
    inputs: [X],
    expected: each(16, (index) => (at(index) < 0.1 ? at(31 - index) : -at(index))),
    features: ['f64'],
  },
  {
    name: 'doubles pass through local memory, and decide a loop with barriers',
    source: `kernel void test(global double *out, global const double *x) {
      local double shared[32];
      volatile local double *own = shared + get_local_id(0);
      *own = x[get_local_id(0)];
      for (double turn = 0.1; turn < 0.35; turn += 0.1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        double next = shared[(get_local_id(0) + 1) % 32];
        barrier(CLK_LOCAL_MEM_FENCE);
        *own = next;
      }
      out[get_local_id(0)] = *own;
    }`,
    dims: { global: 32, local: 32 },
    inputs: [X],
    expected: each(32, (index) => at((index + 3) % 32)),
    features: ['f64'],
  },
  {
    name: 'subgroup functions take doubles',
    source: `kernel void test(global double *out, global const double *x) {
      uint i = get_local_id(0);
      out[i] = sub_group_scan_inclusive_add(x[i]);
      out[2 + i] = sub_group_reduce_max(x[i]);
      out[4 + i] = sub_group_broadcast(x[i], 0);
      out[6 + i] = sub_group_scan_exclusive_min(x[i]);
    }`,
    dims: { global: 2, local: 2 },
    inputs: [X],
    expected: Float64Array.of(at(0), at(0) + at(1), at(1), at(1), at(0), at(0), Infinity, at(0)),
    features: ['f64', 'subgroups'],
  },
];
