/** Every lane-wise built-in on every driver, against a reference. `WARPLINE_ACCURACY_ROWS=5000` is the long form. */
import { describeDevice } from '@warpline/conformance';
import { cpu } from '@warpline/driver-cpu';
import { cuda } from '@warpline/driver-cuda';
import { opencl } from '@warpline/driver-opencl';
import { webgpu } from '@warpline/driver-webgpu';
import { describe, expect, it } from 'vitest';
import { toFloat } from './big-float.js';
import { conversionCases, exactFloatCases, integerCases, mathCases, relationalCases } from './cases.js';
import { errorIfFlushed, errorInUlp, runCases } from './run-cases.js';
import { FLOAT, FLOATS, HALF, INTEGERS, IS_LONG, rowsOf } from './types.js';

const WIDTHS = [1, 2, 3, 4, 8, 16];
const QUICK_WIDTHS = {
  char: [3],
  ushort: [1],
  int: [1],
  uint: [4],
  long: [1],
  half: [1],
  float: [1],
  double: [1],
};

function once(compute) {
  let value;
  return () => (value ??= compute());
}

/** The cases that share a kernel. Every driver is judged by the same expected values, which are slow to find. */
function batchesOf(type) {
  const rows = rowsOf(type);
  const prepare = (cases) => cases.map((each) => ({ ...each, values: once(() => rows.map(each.expected)) }));
  // Halves go through the functions for floats, so a sample will do.
  const isSampled = (_, index) => IS_LONG || type !== HALF || index % 8 === 0;
  const math = prepare(type.isFloat ? mathCases(type).filter(isSampled) : []);
  const exact = prepare([
    ...(type.isFloat ? exactFloatCases(type) : integerCases(type)),
    ...conversionCases(type),
  ]);
  return (IS_LONG ? WIDTHS : (QUICK_WIDTHS[type.name] ?? [])).flatMap((width) =>
    Object.entries({ math, exact: [...exact, ...prepare(relationalCases(type, width))] })
      .filter(([, cases]) => cases.length > 0)
      .map(([kind, cases]) => ({
        name: `${kind} built-ins of ${type.name}${width === 1 ? '' : width}`,
        type,
        width,
        rows,
        cases,
      })),
  );
}

const show = (value) =>
  Object.is(value, -0) ? '-0' : String(typeof value === 'object' ? toFloat(value) : value);

async function findMisses(device, { type, width, rows, cases }) {
  const results = await runCases(device, type, width, rows, cases);
  const flushes = !device.info.floatingPoint?.f32.denormals;
  return cases.flatMap((each, index) => {
    const misses = rows.flatMap((row, at) => {
      const [actual, exact] = [results[index][at], each.values()[at]];
      const error = errorInUlp(actual, exact, each.result);
      if (error <= each.bound || (flushes && errorIfFlushed(actual, each, type, row) <= each.bound))
        return [];
      const operands = [...new Set(each.call.match(/\b[xyzn]\b/g))].map((name) => show(row[name]));
      return [`(${operands.join(', ')}) gave ${show(actual)}, not ${show(exact)}: ${error.toFixed(1)} ulp`];
    });
    return misses.length
      ? [`${each.call} missed ${misses.length}: ${[...new Set([misses[0], misses.at(-1)])].join('; ')}`]
      : [];
  });
}

const BATCHES = [...FLOATS, ...INTEGERS].flatMap(batchesOf);

function declareAccuracy(fixture) {
  for (const batch of BATCHES) {
    it(`${batch.name} are within their bounds`, async ({ skip }) => {
      const { device } = fixture;
      const has = (type) =>
        !type.isFloat || type === FLOAT || device.info.features.some((name) => name.endsWith(type.dtype));
      if (!has(batch.type)) skip(`the device lacks ${batch.type.dtype}`);
      const cases = batch.cases.filter(({ result }) => has(result));
      // An emulated function of doubles takes a software GPU seconds to compile, and many in one kernel far longer.
      const isSlow =
        batch.name.startsWith('math built-ins of double') && !device.info.features.includes('f64');
      const sample = cases.filter((_, index) => IS_LONG || index % 12 === 0);
      const misses = [];
      for (const some of isSlow ? sample.map((each) => [each]) : [cases])
        misses.push(...(await findMisses(device, { ...batch, cases: some })));
      expect(misses.join('\n')).toBe('');
    });
  }
}

const DRIVERS = {
  basic: cpu({ mode: 'basic' }),
  simd: cpu({ mode: 'simd' }),
  opencl: opencl(),
  cuda: cuda(),
  webgpu: webgpu(),
};

for (const [name, driver] of Object.entries(DRIVERS))
  describe(name, () => describeDevice(driver, declareAccuracy));
