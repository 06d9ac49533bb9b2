import { describeDevice } from '@warpline/conformance';
import { opencl } from '@warpline/driver-opencl';
import { expect, it } from 'vitest';
import { declareAwkwardKernels } from './awkward-kernels.js';
import { declareNativeRules } from './native-rules.js';

const countCompiles = `
  const cl = (await import('${new URL('../dist/api.js', import.meta.url).href}')).loadApi();
  const create = cl.clCreateProgramWithSource;
  cl.clCreateProgramWithSource = (...parameters) => (compiles++, create(...parameters));`;

await describeDevice(opencl(), (fixture) => {
  declareAwkwardKernels(fixture);
  declareNativeRules(fixture, { countCompiles });
});

it('refuses an unknown option, and names the nearest', () => {
  expect(() => opencl({ contxt: 1n })).toThrow("The nearest is 'context'");
});
