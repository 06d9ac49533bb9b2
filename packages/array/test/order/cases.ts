/** The devices that ordering and moving are tried on, drawn elements, and their order in plain JavaScript. */
import { viewOf } from '@warpline/array/unstable';
import { DTYPE_NAMES, formatOf, sizeOf } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import fc from 'fast-check';
import { cpuAsGpu, cpuPosingAs } from '../../../blas/test/drivers.js';
import { CHECKED, draws, DRIVERS, isRealGpu, onEach, skipSlowDraws } from '../drivers.js';
import { countOf, decode, randomFrom, upload } from '../host.js';

export const ORDERED = DTYPE_NAMES.filter((dtype) => formatOf(dtype).component === dtype);
export const INTEGERS = ORDERED.filter((dtype) => formatOf(dtype).category !== 'float');
export const oneOf = (choices) => fc.noBias(fc.constantFrom(...choices));
export const seeds = fc.noBias(fc.nat());

/** WebGPU's default limits, with subgroups. */
const smallGpu = cpuPosingAs({
  kind: 'gpu',
  name: 'the CPU, with the schedules of a small GPU',
  memory: { local: 16384 },
  features: ['f64', 'f16', 'subgroups', 'hardware-subgroups'],
});

/** Its tiles are so small that short inputs take many. */
const tinyTiles = (mode) =>
  cpuPosingAs({ kind: 'emulated-gpu', name: `the CPU, with tiny tiles (${mode})` }, undefined, cpu({ mode }));

/** Drivers, their share of the draws, and the most elements in one. */
const TRIALS = [
  [[cpu()], 1, 40_000],
  [[tinyTiles('basic')], 0.5, 10_000],
  [[CHECKED[0], tinyTiles('checked')], 0.14, 1500],
  [DRIVERS.slice(1), 0.07, 10_000],
];

/** These differ from tiny tiles only in sorting. */
export const WHOLE_TILES = [
  [[cpuAsGpu(cpu({ mode: 'basic' })), smallGpu], 0.2, 30_000],
  [[CHECKED[1]], 0.07, 4000],
];

/** Each device draws its own cases with `check(count, arbitraries, test)`. `arbitraries` takes the most elements. */
export async function onEveryDevice(define, more = []) {
  const trials = [...TRIALS, ...more].flatMap(([drivers, ...rest]) =>
    drivers.map((driver) => [driver, ...rest]),
  );
  for (const [index, [driver, share, most]] of trials.entries()) {
    await onEach([driver], (fixture) =>
      define(fixture, (count, arbitraries, test) => {
        skipSlowDraws(fixture.device);
        const isGpu = isRealGpu(fixture.device);
        const { seed, ...others } = draws(isGpu ? count : count * share);
        const property = fc.asyncProperty(...arbitraries(isGpu ? 300_000 : most), test);
        return fc.assert(property, { ...others, seed: 100 * seed + index });
      }),
    );
  }
}

export const bitsDtypeOf = (dtype) => `u${8 * sizeOf(formatOf(dtype).component)}`;

/** Zeros, infinities, NaNs and extremes of both signs, as bits. */
function specialsOf(dtype) {
  const sign = 1n << BigInt(8 * sizeOf(dtype) - 1);
  const infinity = sign - (1n << BigInt(formatOf(dtype).fractionBits));
  return [0n, 1n, infinity - 1n, infinity, infinity + 1n, sign - 1n].flatMap((bits) => [bits, bits ^ sign]);
}

/** The bits of `count` elements. The seed also picks how they are spread. */
export function drawBits(dtype, count, seed) {
  const random = randomFrom(seed);
  const Bits = formatOf(bitsDtypeOf(dtype)).array;
  const bytes = Uint8Array.from({ length: count * sizeOf(dtype) }, () => 256 * random());
  const bits = new Bits(bytes.buffer);
  const specials = Bits.from(
    specialsOf(formatOf(dtype).component),
    Bits === BigUint64Array ? BigInt : Number,
  );
  const among = (pool) => pool[Math.floor(random() * pool.length)];
  const [few, one] = [bits.slice(0, 1 + 40 * random()), among(specials)];
  return among([
    () => bits,
    () => bits.map((each) => (random() < 0.1 ? among(specials) : each)),
    () => bits.map(() => among(specials)),
    () => bits.map(() => among(few)),
    () => bits.map((each) => (random() < 0.01 ? each : one)),
    () => bits.sort(),
    () => bits.sort().reverse(),
  ])();
}

export const valuesOfBits = (dtype, bits) => decode(dtype, new (formatOf(dtype).array)(bits.buffer));

/** A drawn view that holds these very bits, of a real dtype. */
export function uploadBits(device, dtype, shape, bits, layout) {
  const view = upload(device, bitsDtypeOf(dtype), shape, bits, layout);
  return viewOf(view.buffer.reinterpret(dtype), view);
}

export async function readBits(x) {
  return new (formatOf(bitsDtypeOf(x.dtype)).array)((await x.read()).buffer);
}

/** As a typed array's `sort` compares. */
export function compare(a, b) {
  if (a < b) return -1;
  if (a > b) return 1;
  return a === b ? Object.is(b, -0) - Object.is(a, -0) : Number.isNaN(a) - Number.isNaN(b);
}

/** Calls `visit` with the row-major numbers of the elements in each line along an axis. */
export function forEachLine(shape, axis, visit) {
  const [length, inner] = [shape.at(axis), countOf(shape.slice(axis).slice(1))];
  for (let outer = 0; outer < countOf(shape.slice(0, axis)); outer++)
    for (let at = 0; at < inner; at++)
      visit(Array.from({ length }, (_, i) => (outer * length + i) * inner + at));
}
