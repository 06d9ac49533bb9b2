/** Reductions and scans in plain JavaScript, and the devices that their schedules are drawn on. */
import { cpu } from '@warpline/driver-cpu';
import { cpuPosingAs } from '../../../blas/test/drivers.js';
import { isRealGpu } from '../drivers.js';
import { countOf, randomFrom } from '../host.js';

/** A small GPU that shuffles, so that short inputs pass the thresholds which depend on its size. */
export const smallGpu = (mode) =>
  cpuPosingAs(
    {
      kind: 'gpu',
      computeUnits: 1,
      features: ['f16', 'f64', 'subgroups', 'hardware-subgroups'],
      name: 'the CPU, as a small GPU with subgroups',
    },
    undefined,
    cpu({ mode }),
  );

/** How much a device can be given in the same time: its count of draws, and the elements in one. */
export function budgetOf(device, { quick, checked, slow }) {
  const { driver, vectorWidths } = device.info;
  if (isRealGpu(device)) return { runs: quick, most: 3e5 };
  if (driver !== 'cpu') return { runs: slow, most: 4e4 };
  return vectorWidths.f32 === 1 ? { runs: checked, most: 1e4 } : { runs: quick, most: 3e5 };
}

export function drawn(count, seed, value) {
  const random = randomFrom(seed);
  return Array.from({ length: count }, () => value(random));
}

/** The axes whose bits are set. */
export const axesIn = (bits, shape) => [...shape.keys()].filter((axis) => (bits >> axis) & 1);

/** The terms of each result, both in row-major order. */
export function runsOf(values, shape, axes) {
  const kept = shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
  const runs = Array.from({ length: countOf(kept) }, () => []);
  values.forEach((value, index) => {
    let result = 0;
    for (let axis = shape.length - 1, stride = 1; axis >= 0; stride *= kept[axis--]) {
      result += ((index % shape[axis]) % kept[axis]) * stride;
      index = Math.floor(index / shape[axis]);
    }
    runs[result].push(value);
  });
  return runs;
}

export function scanned(values, shape, axis, fn, identity, exclusive) {
  const inner = countOf(shape.slice(axis + 1));
  const totals = [];
  return values.map((value, index) => {
    const before = Math.floor(index / inner) % shape[axis] === 0 ? identity : totals[index - inner];
    totals.push(fn(before, value));
    return exclusive ? before : totals[index];
  });
}

export function indexOfFirst(run, beats) {
  const nan = run.findIndex((value) => value !== value);
  return nan >= 0 ? nan : run.reduce((best, value, index) => (beats(value, run[best]) ? index : best), 0);
}

/** Composes maps x → m·x + c modulo 2¹⁶, each held as m·2¹⁶ + c. With odd m, nearly any slip in the order shows. */
export const compose = (a, b) =>
  ((Math.imul(a >>> 16, b >>> 16) << 16) | ((Math.imul(a & 0xffff, b >>> 16) + b) & 0xffff)) >>> 0;
export const UNCHANGED = 1 << 16;
export const affineMap = (random) => ((random() * 2 ** 32) | UNCHANGED) >>> 0;

/** Quicker than `toEqual` on long lists, and it names the place. */
export function firstDifference(actual, expected, isClose = Object.is) {
  if (actual.length !== expected.length) return `${actual.length} elements, not ${expected.length}`;
  for (let at = 0; at < expected.length; at++)
    if (actual[at] !== expected[at] && !isClose(actual[at], expected[at]))
      return `element ${at} is ${actual[at]}, not ${expected[at]}`;
  return undefined;
}
