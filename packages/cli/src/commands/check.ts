import { FEATURE_MACROS } from '@warpline/compiler/unstable';
import { isDeepStrictEqual } from 'node:util';
import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { defineProgram, WarplineError, type Program } from '@warpline/core';
import type { ProgramSource } from '@warpline/core/node';
import type * as Translation from '@warpline/core/translate';
import { TARGET_PROFILES } from '@warpline/core/unstable';
import { describeFailure, report } from '../output.js';
import { attempt, compileForEveryDevice, hideFeatures, type Reading } from '../profiles.js';
import { DEFINE, INCLUDE, readSource } from '../source-options.js';

/** `featuresVary` if some of a driver's devices lack features that others have. */
const DRIVERS = [
  { driver: 'cuda', target: 'cuda', featuresVary: false },
  { driver: 'opencl', target: 'opencl', featuresVary: true },
  { driver: 'webgpu', target: 'wgsl', featuresVary: true },
  { driver: 'cpu', target: 'wasm', featuresVary: false },
] as const;

/** Each kernel that any device has, with the features that a device must lack to have it. */
function findKernels(readings: readonly Reading[]): Map<string, readonly string[]> {
  const kernels = new Map<string, readonly string[]>();
  for (const { without, program } of readings)
    for (const name of program.kernelNames) if (!kernels.has(name)) kernels.set(name, without);
  return kernels;
}

type ProgramWithout = (features: readonly string[]) => Program;

/** Kernels share these, so that the source is not parsed again for each. */
function programsOf(input: ProgramSource): ProgramWithout {
  const programs = new Map<string, Program>();
  return (features) => {
    const { source, options } = hideFeatures(input, features);
    if (!programs.has(features.join())) programs.set(features.join(), defineProgram(source, options));
    return programs.get(features.join())!;
  };
}

function refusalOf(
  { translate }: typeof Translation,
  programWithout: ProgramWithout,
  readings: readonly Reading[],
  name: string,
  without: readonly string[],
  { target, featuresVary }: (typeof DRIVERS)[number],
): WarplineError | undefined {
  const hidden = featuresVary ? without : [];
  const { addressBits, features } = TARGET_PROFILES[target];
  const profile = {
    addressBits,
    features: features.filter((feature) => feature in FEATURE_MACROS && !hidden.includes(feature)),
  };
  // Where there is none the source has an error, which `translate` gives.
  const reading = readings.find((each) => isDeepStrictEqual(each.profile, profile));
  const result = attempt(() => {
    if (reading && !reading.program.kernelNames.includes(name))
      throw new WarplineError('unsupported', `An #if leaves kernel '${name}' out on these devices.`);
    translate(programWithout(hidden).createKernel(name), target);
  });
  return result instanceof WarplineError ? result : undefined;
}

export function checkCommand(program: CommandUnknownOpts): void {
  program
    .command('check')
    .description('find the errors in OpenCL C, and say which drivers can run each kernel; needs no device')
    .argument('<file.cl>')
    .addOption(DEFINE)
    .addOption(INCLUDE)
    .action(async (file, flags) => {
      const input = readSource(file, flags);
      const { readings, failures } = compileForEveryDevice(input);
      const translation = await import('@warpline/core/translate');
      const programWithout = programsOf(input);
      const kernels = Array.from(findKernels(readings), ([name, without]) => {
        const verdicts = DRIVERS.map((each) => ({
          driver: each.driver,
          refusal: refusalOf(translation, programWithout, readings, name, without, each),
        }));
        return {
          name,
          without,
          drivers: verdicts.filter(({ refusal }) => !refusal).map(({ driver }) => driver),
          refusals: verdicts.flatMap(({ driver, refusal }) =>
            refusal ? { driver, ...describeFailure(refusal) } : [],
          ),
        };
      });
      const lines = kernels.flatMap(({ name, without, drivers, refusals }) => [
        `${name}: runs on ${drivers.join(', ') || 'no driver'}${without.length > 0 ? ` (only on devices without ${without.join(', ')})` : ''}`,
        ...[...new Set(refusals.map(({ message }) => message))].map((message) => {
          const refusers = refusals.filter((each) => each.message === message).map(({ driver }) => driver);
          return `not on ${refusers.join(', ')}: ${message}`.replace(/^/gm, '  ');
        }),
      ]);
      const explained = kernels.flatMap(({ refusals }) => refusals.map(({ message }) => message));
      const warnings = [
        ...new Set(readings.flatMap(({ program }) => program.warnings)),
        ...failures
          .filter(({ message }) => !explained.includes(message))
          .map(({ devices, message }) => `On devices ${devices}: ${message}`),
      ].join('\n');
      report(
        { kernels, warnings },
        [warnings, ...lines, kernels.length === 0 && `${file} has no kernels.`].filter(Boolean).join('\n'),
      );
      const allBroken = kernels.length === 0 && failures.length > 0;
      if (allBroken || kernels.some(({ drivers }) => drivers.length === 0)) process.exitCode = 1;
    });
}
