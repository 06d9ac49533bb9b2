/** Kernels as people write them, each with its right output. `out` is the last parameter, and starts as zeros. */
import { localMemory } from '@warpline/core';
import {
  defineFunction,
  defineKernel,
  f16,
  f32,
  i32,
  inout,
  input,
  local,
  output,
  u16,
  u32,
  u8,
  vec2f,
  vec4f,
} from '@warpline/core/kernel';

const square = defineFunction([f32], f32, (x) => x * x);
const norm = defineFunction(
  [vec2f],
  f32,
  ({ x, y }, t) => Math.sqrt(t.helpers.square(x) + t.helpers.square(y)),
  { helpers: { square } },
);
const bump = defineFunction([inout(i32), u32], null, (array, index) => {
  if (index > 2) return;
  array[index] += 10;
});

const methods = {
  twice({ out }, t) {
    out[t.globalId.x] = 2 * t.globalId.x;
  },
};

/** A case for one work-item, whose right output is what the function itself gives in JavaScript. */
function asInJavaScript(schema, args, expected, body) {
  body({ ...args, out: expected });
  return { kernel: defineKernel(schema, body), args, expected };
}

export const CORPUS = {
  saxpy: {
    kernel: defineKernel({ n: u32, a: f32, x: input(f32), out: inout(f32) }, ({ n, a, x, out }, t) => {
      const i = t.globalId.x;
      if (i < n) out[i] += a * x[i];
    }),
    global: 4,
    args: { n: 3, a: 2, x: Float32Array.of(1, 2, 3, 4) },
    expected: Float32Array.of(2, 4, 6, 0),
  },
  'literals, however they are spelled': {
    kernel: defineKernel({ x: input(f32), k: i32, out: output(f32) }, function (args) {
      'use strict';
      const { x, k, out } = args;
      let sum = 0;
      for (let i = 0; i < 3; i++) sum += x[i];
      let count: number = 0.0;
      count += 1000;
      let least = Infinity;
      least = Math.min(least, x[0], x[1]);
      out[0] = sum;
      out[1] = count / 16;
      out[2] = k / 2;
      out[3] = 1 / 4 + k;
      out[4] = least;
      out[5] = k ** 2 + 2 ** k + x[0] ** 3;
      out[6] = -x[2] % 2;
    }),
    args: { x: Float32Array.of(0.5, 0.25, 2.5), k: 7 },
    expected: Float32Array.of(3.25, 62.5, 3.5, 7.25, 0.25, 177.125, -0.5),
  },
  'exact integers': {
    kernel: defineKernel({ big: u32, zero: u32, k: i32, out: output(i32) }, ({ big, zero, k, out }, t) => {
      out[0] = t.idiv(big, 1);
      out[1] = t.idiv(k, 2);
      out[2] = Math.floor(k / 2);
      out[3] = Math.ceil(big / 2);
      out[4] = (big / 1) | 0;
      out[5] = zero - 1 < 0 ? 1 : 0;
      out[6] = k < big && zero >= k && k !== 4294967291 ? 1 : 0;
      out[7] = k >>> 28;
      out[8] = Math.imul(big, 2654435761) ^ (k >> 1);
      out[9] = Math.round(k / 2) * 100 + Math.abs(k) * Math.sign(k) + ~k;
      out[10] = (k % 3) + Math.clz32(big);
    }),
    args: { big: 16777217, zero: 0, k: -5 },
    expected: Int32Array.of(
      16777217,
      -2,
      -3,
      8388609,
      16777217,
      1,
      1,
      15,
      Math.imul(16777217, 2654435761) ^ -3,
      -201,
      5,
    ),
  },
  'hashes that are signed and unsigned in turn': asInJavaScript(
    { i: u32, n: u32, out: output(f32) },
    { i: 2, n: 8 },
    new Float32Array(9),
    ({ i, n, out }) => {
      let h = i ^ 61;
      out[0] = h;
      h = Math.imul(h, 0x27d4eb2d) >>> 0;
      out[1] = h / 4294967296;
      out[2] = (h + 1) % 1000;
      let fnv = 2166136261;
      for (let k = 0; k < n; k++) {
        fnv ^= k;
        out[3] += fnv % 10;
        fnv = Math.imul(fnv, 16777619) >>> 0;
        out[4] += fnv % 10;
      }
      let best = 0xffffffff;
      for (let k = 0; k < n; k++) {
        const d = k - i;
        if (d * d < best) best = d * d;
      }
      out[5] = best;
      let s = i + 1;
      for (let k = 0; k < 3; k++) s = (s * 1664525 + 1013904223) % 2 ** 32;
      out[6] = s % 1000;
      const state = [h, -1];
      state[i & 1] = (state[0] ^ 1) >>> 0;
      out[7] = state[0] % 1000;
      out[8] = state[1];
    },
  ),
  'large unsigned integers beside signed ones': asInJavaScript(
    { seed: u32, n: u32, k: i32, short: u16, out: output(f32) },
    { seed: 0x85ebca6b, n: 8, k: -5, short: 65535 },
    new Float32Array(14),
    ({ seed, n, k, short, out }) => {
      out[0] = seed % (n - 1);
      out[1] = k % seed;
      out[2] = Math.min(seed, n - 1);
      out[3] = Math.max(k, seed, 3) % 1000;
      out[4] = Math.floor(seed / (n - 1)) % 1000;
      out[5] = Math.floor(seed / k) % 1000;
      out[6] = Math.ceil(seed / k) % 1000;
      out[7] = ((seed >>> 0) + k) % 1000;
      out[8] = -(seed >>> 0) % 1000;
      out[9] = ((n / (n - 8)) | 0) + ((k / (n - 8)) >>> 0);
      out[10] = short * short;
      for (let turn = 0; turn < 2; turn++) {
        if (turn & 1) out[11 + turn] = seed;
        else out[11 + turn] = -1;
      }
      switch (k) {
        case 4294967291:
          out[13] = 1;
          break;
        case -5:
          out[13] = 2;
      }
    },
  ),
  'branches that a minifier merges': asInJavaScript(
    { big: u32, f: f32, out: output(i32) },
    { big: 16777217, f: 2.5 },
    new Int32Array(4),
    ({ big, f, out }) => {
      for (let k = 0; k < 2; k++) {
        if (k) out[k] = big;
        else out[k] = f;
      }
      for (let k = 2; k < 4; k++) {
        if (k & 1) out[k] = (big + 2 * big) / 3;
        else out[k] = 0;
      }
    },
  ),
  'logical assignment': asInJavaScript(
    { x: input(f32), out: output(f32) },
    { x: Float32Array.of(1, 0, 2.5) },
    new Float32Array(9),
    ({ x, out }) => {
      let [all, first, last] = [true, 0, 0];
      for (let k = 0; k < 3; k++) {
        all = all && x[k] > 0;
        first = first || x[2 - k];
        if (!last) last = k;
      }
      out[0] = all ? 1 : 2;
      out[1] = first;
      out[2] = last;
      let at = 3;
      out[at++] ||= at;
      out[at++] &&= at++;
      out[5] = out[3] &&= 0.5;
      out[6] = last ||= at++;
      out[7] = at;
      out[8] = last;
    },
  ),
  'array literals behind other names': asInJavaScript(
    { x: input(f32), out: output(f32) },
    { x: Float32Array.of(1.5, -0.25) },
    new Float32Array(5),
    ({ x, out }) => {
      const low = [0, 0];
      const high = [0, 0];
      for (let k = 0; k < 2; k++) {
        const side = x[k] > 0 ? high : low;
        side[0] += x[k];
      }
      out[0] = low[0];
      out[1] = high[0];
      let current = [1, 2];
      let next = [0, 0];
      for (let turn = 0; turn < 3; turn++) {
        next[0] = current[1];
        next[1] = current[0] * x[0];
        [current, next] = [next, current];
      }
      out[2] = current[0];
      out[3] = current[1];
      const narrow = [1, 2];
      const broad = [0.5, 4];
      const weights = x[1] > 0 ? narrow : broad;
      out[4] = weights[0] + weights[1];
    },
  ),
  'loops over arrays, with names that hide others': asInJavaScript(
    { x: input(f32), out: output(f32) },
    { x: Float32Array.of(1.5, -2, NaN, 4) },
    new Float32Array(3),
    ({ x, out }) => {
      const k = 2;
      for (const value of x) {
        if (Number.isNaN(value)) continue;
        for (let k = 0; k < x.length; k++) out[0] += value;
        switch (Math.floor(value) + 4) {
          case k:
            out[1] = value;
            continue;
          case 8:
            out[1] *= 2;
        }
        out[k]++;
      }
    },
  ),
  'arrays that a loop keeps': asInJavaScript(
    { x: input(f32), n: u32, out: output(f32) },
    { x: Float32Array.of(1.5, -2), n: 3 },
    new Float32Array(3),
    ({ x, n, out }) => {
      let pair = [1, 2];
      let found;
      for (let k = 0; k < n; k++) {
        for (let j = 0; j < k; j++) pair = [pair[1], pair[0] + pair[1]];
        if (k === 1) found = x;
      }
      [out[0], out[1]] = pair;
      out[2] = found[1];
    },
  ),
  'control flow': {
    kernel: defineKernel({ out: output(i32) }, ({ out }, t) => {
      const i = t.globalId.x;
      if (i === 0) return;
      let [n, steps] = [i, 0];
      while (true) {
        if (n === 1) break;
        steps++;
        if (n % 2 === 0) {
          n >>= 1;
          continue;
        }
        n = 3 * n + 1;
      }
      switch (i) {
        case 1:
          steps += 100;
        // falls through
        case 2:
          steps += 1000;
          break;
        default:
          do steps--;
          while (steps > 5);
      }
      if (i === 3) out[i] = -steps;
      else if (i === 4) {
        out[0] = 9;
        out[i] = steps ? steps : 7;
      } else out[i] = steps;
    }),
    global: 6,
    expected: Int32Array.of(9, 1100, 1001, -5, 1, 4),
  },
  'the order of effects': {
    kernel: defineKernel({ start: u32, out: output(i32) }, ({ start, out }) => {
      out[start++] = start + 10;
      out[start++] += start;
      let [a, b] = [start, 7];
      [a, b] = [b, a];
      out[2] = a * 10 + b;
      out[3] = a + (a = 1) + a;
      out[4] = out[5] = b--;
      out[6] = (b > 0 && b) || 8;
    }),
    args: { start: 0 },
    expected: Int32Array.of(11, 2, 72, 9, 2, 2, 1),
  },
  'local memory and barriers': {
    kernel: defineKernel(
      { x: input(f32), scratch: local(f32), out: output(f32) },
      (
        { x, scratch, out },
        { localId, globalId, groupId, localSize, barrier, localArray, constants: { SIDE } },
      ) => {
        const tile = localArray('f32', [SIDE, SIDE]);
        const id = localId.x;
        tile[Math.floor(id / SIDE)][id % SIDE] = x[globalId.x];
        barrier();
        scratch[id] = tile[id % SIDE][id >> 1] * (id + 1);
        for (let stride = localSize.x >> 1; stride > 0; stride >>= 1) {
          barrier('local');
          if (id < stride) scratch[id] += scratch[id + stride];
        }
        if (id === 0) out[groupId.x] = scratch[0] + tile.length;
      },
      { constants: { SIDE: 2 } },
    ),
    global: 8,
    local: 4,
    args: { x: Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8), scratch: localMemory(16) },
    expected: Float32Array.of(31, 71),
  },
  'arrays and tables': {
    kernel: defineKernel(
      { pick: u32, a: input(f32), b: input(f32), out: output(f32) },
      ({ pick, a, b, out }, t) => {
        const weights = [1, 2, 1];
        weights[1] = 0.5;
        for (let turn = 0; turn < 2; turn++) {
          const counts = t.privateArray('u32', 4);
          counts[pick] += t.constants.PRIMES[turn];
          out[turn] = counts[1] + counts[0] + weights[pick];
        }
        const digits = [3, 1, 4];
        out[2] = digits[pick + 1];
        let source = a;
        if (t.constants.SWAP) source = b;
        out[3] = source[0] + (pick ? a : b)[0];
      },
      { constants: { PRIMES: [2, 3], SWAP: true } },
    ),
    args: { pick: 1, a: Float32Array.of(10), b: Float32Array.of(200) },
    expected: Float32Array.of(2.5, 3.5, 4, 210),
  },
  vectors: {
    kernel: defineKernel(
      { shift: vec2f, points: input(vec4f), out: output(vec4f) },
      ({ shift, points, out }, t) => {
        const point = t.add(points[0], t.vec4f(shift, 0, 0));
        point.w = t.helpers.norm(point.xy);
        out[0] = t.mul(point, 2);
        out[1].zw = shift.yx;
        out[1].x += t.dot(point.xyz, t.vec3f(1));
        out[1].y = t.cross(t.vec3f(1, 0, 0), t.vec3f(0, 1, 0)).z;
      },
      { helpers: { norm } },
    ),
    args: { shift: [-1, -2], points: Float32Array.of(1, 6, 3, 0) },
    expected: Float32Array.of(0, 8, 6, 8, 7, 1, -2, -1),
  },
  'a lane of a vector that was just assigned': {
    kernel: defineKernel({ a: f32, out: output(vec2f) }, ({ a, out }, t) => {
      let point = t.vec2f(a, 2);
      point.x += 4;
      out[0] = point;
      (point = t.vec2f(a)).y = 7;
      out[1] = point;
    }),
    args: { a: 1 },
    expected: Float32Array.of(5, 2, 1, 7),
  },
  atomics: {
    kernel: defineKernel({ bytes: input(u8), out: inout(u32) }, ({ bytes, out }, t) => {
      const byte = bytes[t.globalId.x];
      if (byte < 200) t.atomicAdd(out, byte & 1, 1);
      t.atomicMax(out, 2, byte);
    }),
    global: 5,
    args: { bytes: Uint8Array.of(1, 255, 3, 4, 5) },
    expected: Uint32Array.of(1, 3, 255),
  },
  'helpers with effects': {
    kernel: defineKernel({ out: inout(i32) }, ({ out }, t) => t.helpers.bump(out, t.globalId.x), {
      helpers: { bump },
    }),
    global: 4,
    expected: Int32Array.of(10, 10, 10, 0),
  },
  'names that C takes': {
    kernel: defineKernel(
      { float: f32, min: f32, M_PI: f32, größe: f32, $: input(f16), out: output(f32) },
      ({ float, min, M_PI, größe, $, out }) => {
        const kernel = Math.min(float, min);
        const size_t = kernel + M_PI;
        out[0] = size_t * größe + kernel + $[0];
      },
      { name: 'a "name" */ with\nanything' },
    ),
    args: { float: 1, min: 2, M_PI: 3, größe: 4, $: Uint16Array.of(0x3800) },
    expected: Float32Array.of(17.5),
  },
  'a method': {
    kernel: defineKernel({ out: output(u32) }, methods.twice),
    global: 3,
    expected: Uint32Array.of(0, 2, 4),
  },
};

export async function outputOf(device, { kernel, global = 1, local, args = {}, expected }) {
  const upload = (value) =>
    ArrayBuffer.isView(value)
      ? device.upload(value, value instanceof Uint16Array ? 'f16' : undefined)
      : value;
  const uploaded = Object.fromEntries(Object.entries(args).map(([name, value]) => [name, upload(value)]));
  const out = device.upload(expected.map(() => 0));
  device.stream.launch(kernel, { global, local }, { ...uploaded, out });
  return [...(await out.read())];
}
