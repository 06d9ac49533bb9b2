/**
 * Random kernels whose indices stray must compute what PoCL does when every access is tested by hand, and leave the
 * words round each view alone. `WARPLINE_FUZZ_RUNS` and `WARPLINE_FUZZ_SEED` are as for `differential.test.ts`.
 */
import { describeDevice } from '@warpline/conformance';
import { getPlatforms, localMemory, type Device, type Kernel } from '@warpline/core';
import { createNativeProgram } from '@warpline/core/native';
import { opencl } from '@warpline/driver-opencl';
import { describe, expect, it } from 'vitest';
import { INPUT, N } from './case.js';
import { DRIVERS } from './drivers.js';
import { times } from './random.js';
import {
  DECLARATIONS,
  EXACT_MACROS,
  PLAIN_MACROS,
  STRAY_PARAMETERS,
  strayKernel,
  type StrayKernel,
} from './stray-kernel.js';

const { env } = process;
const cases = times(Number(env.WARPLINE_FUZZ_RUNS ?? 2), (index) =>
  strayKernel(Number(env.WARPLINE_FUZZ_SEED ?? 2) + index),
);

/** Gives all that the buffers hold afterwards. Some views share one, and all start `shift` words past an aligned place. */
async function run(
  device: Device,
  kernel: Kernel,
  { dims, lengths }: StrayKernel,
  shift: number,
): Promise<number[][]> {
  const word = (at: number) => INPUT[at & 255]! % (at % 2 ? 2 ** 32 : 23);
  const buffers = times(3, (number) =>
    device.upload(Uint32Array.from({ length: shift + 1024 }, (_, at) => word(at - shift + number))),
  );
  const views = [0, 1, 1, 1, 2, 0, 2].map((buffer, at) => {
    const start = shift + 128 * (at + 1);
    return buffers[buffer]!.subarray(start, start + lengths[at]!);
  });
  const stream = device.createStream();
  try {
    stream.launch(kernel, dims, [...views, localMemory(4 * lengths.at(-1)!), N]);
    return await Promise.all(buffers.map(async (buffer) => [...(await stream.read(buffer))].slice(shift)));
  } finally {
    for (const owned of [stream, ...buffers]) owned.dispose();
  }
}

async function askPocl(): Promise<number[][][] | undefined> {
  const platforms = await getPlatforms([opencl()]);
  const device = await platforms.find(({ name }) => name === 'Portable Computing Language')?.open();
  if (!device) return undefined;
  const program = createNativeProgram(device, {
    language: 'opencl',
    code: [
      '#pragma clang diagnostic ignored "-Weverything"',
      EXACT_MACROS,
      DECLARATIONS,
      ...cases.map(({ body }) => body),
    ].join('\n'),
    kernels: Object.fromEntries(cases.map(({ name }) => [name, STRAY_PARAMETERS])),
  });
  const answers = [];
  for (const example of cases)
    answers.push(await run(device, program.createKernel(example.name), example, 0));
  await device.close();
  return answers;
}

const answers = await askPocl();

it.runIf(env.WARPLINE_REQUIRE?.includes('opencl'))('has PoCL for an oracle', () => {
  expect(answers).toBeDefined();
});

describe.skipIf(!answers).each(Object.entries(DRIVERS))('%s', (_, driver) =>
  describeDevice(driver, (fixture) => {
    for (const [index, example] of cases.entries()) {
      it(example.name, async () => {
        const { device } = fixture;
        const kernel = device
          .createProgram(PLAIN_MACROS + DECLARATIONS + example.body)
          .createKernel(example.name);
        const differences = (await run(device, kernel, example, index % 2)).flatMap((words, buffer) =>
          words.flatMap((word, at) =>
            word === answers![index]![buffer]![at] ? [] : `word ${at} of buffer ${buffer}`,
          ),
        );
        expect(differences.slice(0, 4), example.body).toEqual([]);
      });
    }
  }),
);
