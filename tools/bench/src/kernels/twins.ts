/** The kernels in `kernels/`, written again as TypeScript functions. */
import type { Kernel } from '@warpline/core';
import {
  defineFunction,
  defineKernel,
  f32,
  i32,
  inout,
  input,
  local,
  output,
  u32,
  vec3f,
  vec4f,
} from '@warpline/core/kernel';

const attraction = defineFunction([vec4f, vec4f, f32], vec3f, (self, other, softening, t) => {
  const r = t.sub(other.xyz, self.xyz);
  const inverse = t.rsqrt(t.dot(r, r) + softening);
  return t.mul(r, other.w * inverse * inverse * inverse);
});

const nbody = defineKernel(
  { n: i32, softening: f32, bodies: input(vec4f), accelerations: output(vec4f), cached: local(vec4f) },
  ({ n, softening, bodies, accelerations, cached }, t) => {
    const id = t.localId.x;
    const size = t.localSize.x;
    const self = bodies[t.globalId.x]!;
    let sum = t.vec3f(0);
    for (let start = 0; start < n; start += size) {
      cached[id] = bodies[start + id]!;
      t.barrier('local');
      for (let j = 0; j < size; j++) sum = t.add(sum, t.helpers.attraction(self, cached[j]!, softening));
      t.barrier('local');
    }
    accelerations[t.globalId.x] = t.vec4f(sum, 0);
  },
  { name: 'nbody', helpers: { attraction } },
);

const reduction = defineKernel(
  { n: u32, values: input(f32), sums: output(f32), scratch: local(f32) },
  ({ n, values, sums, scratch }, t) => {
    const id = t.localId.x;
    const size = t.localSize.x;
    const i = t.groupId.x * size * 2 + id;
    let sum = i < n ? values[i]! : 0;
    if (i + size < n) sum += values[i + size]!;
    scratch[id] = sum;
    t.barrier('local');
    for (let stride = size >> 1; stride > 0; stride >>= 1) {
      if (id < stride) scratch[id] += scratch[id + stride]!;
      t.barrier('local');
    }
    if (id === 0) sums[t.groupId.x] = scratch[0]!;
  },
  { name: 'reduce' },
);

const matmul = defineKernel(
  { n: i32, a: input(f32), b: input(f32), c: output(f32) },
  ({ n, a, b, c }, t) => {
    const { TILE } = t.constants;
    const aTile = t.localArray('f32', [TILE, TILE]);
    const bTile = t.localArray('f32', [TILE, TILE]);
    const { x, y } = t.localId;
    const { x: col, y: row } = t.globalId;
    let sum = 0;
    for (let start = 0; start < n; start += TILE) {
      aTile[y]![x] = a[row * n + start + x]!;
      bTile[y]![x] = b[(start + y) * n + col]!;
      t.barrier('local');
      for (let k = 0; k < TILE; k++) sum += aTile[y]![k]! * bTile[k]![x]!;
      t.barrier('local');
    }
    c[row * n + col] = sum;
  },
  { name: 'matmul', constants: { TILE: 16 } },
);

const saxpy = defineKernel(
  { n: i32, a: f32, x: input(f32), y: inout(f32) },
  ({ n, a, x, y }, t) => {
    const i = t.globalId.x;
    if (i < n) y[i] = a * x[i]! + y[i]!;
  },
  { name: 'saxpy' },
);

const scanBlocks = defineKernel(
  { n: i32, values: input(i32), out: output(i32), totals: output(i32) },
  ({ n, values, out, totals }, t) => {
    const { GROUP } = t.constants;
    const tree = t.localArray('i32', 2 * GROUP);
    const id = t.localId.x;
    const i = t.groupId.x * 2 * GROUP + id;
    tree[id] = i < n ? values[i]! : 0;
    tree[id + GROUP] = i + GROUP < n ? values[i + GROUP]! : 0;

    let stride = 1;
    for (let active = GROUP; active > 0; active >>= 1) {
      t.barrier('local');
      if (id < active) {
        const right = stride * (2 * id + 2) - 1;
        tree[right]! += tree[right - stride]!;
      }
      stride <<= 1;
    }
    if (id === 0) {
      totals[t.groupId.x] = tree[2 * GROUP - 1]!;
      tree[2 * GROUP - 1] = 0;
    }
    for (let active = 1; active <= GROUP; active <<= 1) {
      stride >>= 1;
      t.barrier('local');
      if (id < active) {
        const right = stride * (2 * id + 2) - 1;
        const left = tree[right - stride]!;
        tree[right - stride] = tree[right]!;
        tree[right]! += left;
      }
    }
    t.barrier('local');
    if (i < n) out[i] = tree[id]!;
    if (i + GROUP < n) out[i + GROUP] = tree[id + GROUP]!;
  },
  { name: 'scan_blocks', constants: { GROUP: 256 } },
);

const addOffsets = defineKernel(
  { n: i32, out: inout(i32), offsets: input(i32) },
  ({ n, out, offsets }, t) => {
    const i = t.globalId.x;
    if (i < n) out[i]! += offsets[Math.floor(i / (2 * t.constants.GROUP))]!;
  },
  { name: 'add_offsets', constants: { GROUP: 256 } },
);

const histogram = defineKernel(
  { n: u32, pixels: input(u32), counts: inout(u32) },
  ({ n, pixels, counts }, t) => {
    const bins = t.localArray('u32', 256);
    for (let bin = t.localId.x; bin < bins.length; bin += t.localSize.x) bins[bin] = 0;
    t.barrier('local');
    for (let i = t.globalId.x; i < n; i += t.globalSize.x) t.atomicAdd(bins, pixels[i]! & 0xff, 1);
    t.barrier('local');
    for (let bin = t.localId.x; bin < bins.length; bin += t.localSize.x) t.atomicAdd(counts, bin, bins[bin]!);
  },
  { name: 'histogram' },
);

const stencil = defineKernel(
  { width: i32, height: i32, rate: f32, heat: input(f32), out: output(f32) },
  ({ width, height, rate, heat, out }, t) => {
    const { x, y } = t.globalId;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    const i = y * width + x;
    out[i] =
      heat[i]! + rate * (heat[i - 1]! + heat[i + 1]! + heat[i - width]! + heat[i + width]! - 4 * heat[i]!);
  },
  { name: 'stencil' },
);

const transpose = defineKernel(
  { width: i32, height: i32, matrix: input(f32), out: output(f32) },
  ({ width, height, matrix, out }, t) => {
    const { TILE } = t.constants;
    const tile = t.localArray('f32', [TILE, TILE + 1]);
    const { x: col, y: row } = t.localId;
    let x = t.groupId.x * TILE + col;
    let y = t.groupId.y * TILE + row;
    if (x < width && y < height) tile[row]![col] = matrix[y * width + x]!;
    t.barrier('local');
    x = t.groupId.y * TILE + col;
    y = t.groupId.x * TILE + row;
    if (x < height && y < width) out[y * height + x] = tile[col]![row]!;
  },
  { name: 'transpose', constants: { TILE: 16 } },
);

const mandelbrot = defineKernel(
  { width: i32, height: i32, limit: i32, out: output(i32) },
  ({ width, height, limit, out }, t) => {
    const { x: col, y: row } = t.globalId;
    if (col >= width || row >= height) return;
    const cx = -2 + (3 * col) / width;
    const cy = -1.5 + (3 * row) / height;
    let [x, y, steps] = [0, 0, 0];
    while (x * x + y * y <= 4 && steps < limit) {
      [x, y] = [x * x - y * y + cx, 2 * x * y + cy];
      steps++;
    }
    out[row * width + col] = steps;
  },
  { name: 'mandelbrot' },
);

const normal = defineFunction([f32], f32, (d) => {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series =
    k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.39894228 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
});

const blackScholes = defineKernel(
  {
    n: i32,
    rate: f32,
    volatility: f32,
    spot: input(f32),
    strike: input(f32),
    years: input(f32),
    call: output(f32),
    put: output(f32),
  },
  ({ n, rate, volatility, spot, strike, years, call, put }, t) => {
    const i = t.globalId.x;
    if (i >= n) return;
    const [s, x, time] = [spot[i]!, strike[i]!, years[i]!];
    const deviation = volatility * Math.sqrt(time);
    const d1 = (Math.log(s / x) + (rate + 0.5 * volatility * volatility) * time) / deviation;
    const n1 = t.helpers.normal(d1);
    const n2 = t.helpers.normal(d1 - deviation);
    const discounted = x * Math.exp(-rate * time);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
  },
  { name: 'black_scholes', helpers: { normal } },
);

const spmv = defineKernel(
  { rows: i32, starts: input(i32), columns: input(i32), values: input(f32), x: input(f32), y: output(f32) },
  ({ rows, starts, columns, values, x, y }, t) => {
    const row = t.globalId.x;
    if (row >= rows) return;
    let sum = 0;
    for (let j = starts[row]!; j < starts[row + 1]!; j++) sum += values[j]! * x[columns[j]!]!;
    y[row] = sum;
  },
  { name: 'spmv' },
);

const bitonicStep = defineKernel(
  { run: u32, stride: u32, keys: input(i32), out: output(i32) },
  ({ run, stride, keys, out }, t) => {
    const pair = t.globalId.x;
    const i = 2 * pair - (pair & (stride - 1));
    let [a, b] = [keys[i]!, keys[i + stride]!];
    const isAscending = (i & run) === 0;
    if (a > b === isAscending) [a, b] = [b, a];
    out[i] = a;
    out[i + stride] = b;
  },
  { name: 'bitonic_step' },
);

/** By the name that each has in OpenCL C. */
export const TWINS: ReadonlyMap<string, Kernel> = new Map(
  [
    saxpy,
    reduction,
    scanBlocks,
    addOffsets,
    histogram,
    stencil,
    transpose,
    matmul,
    nbody,
    mandelbrot,
    blackScholes,
    spmv,
    bitonicStep,
  ].map((kernel: Kernel) => [kernel.name, kernel]),
);
