import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW = /(browser|conformance|accuracy|cli|playground|drivers)\.test|\/(sweep\/|compile-|spills)/;

/**
 * These spend their time in our compiler, which a new process takes seconds to load and warm up, so they run one after
 * another in the same one. None may mock a module or change the environment.
 */
const SHARING = [
  'packages/{compiler,kit,array,fft,linalg}/test/**/*.test.ts',
  'packages/blas/test/**/!(split-f32|tuning).test.ts',
  'packages/core/test/kernel/*.test.ts',
  'packages/conformance/test/{model,images/*}.test.ts',
  'packages/driver-{cpu,opencl,webgpu}/test/conformance*.test.ts',
  'packages/driver-cuda/test/{compile-*,spills*}.test.ts',
];

/**
 * Vitest starts with the longest files, but the slowest are short, and one left to the end idles the other cores. It
 * keeps a process only if the very next file can share it.
 */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId, project }: TestSpecification): number =>
      2 * Number(project.config.isolate) + Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(b) - rank(a));
  }
}

const common = {
  // Tests reach other packages as users do: built, and loaded by Node itself.
  server: { deps: { external: [/\/(packages|tools)\/[^/]+\/dist\//] } },
  // A vendor compiler's first build takes seconds.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // V8 takes longer to inline our compiler's passes than it then saves.
  execArgv: ['--no-turbo-inlining'],
  setupFiles: `${import.meta.dirname}/packages/compiler/test/watch-passes.ts`,
  expect: { requireAssertions: true },
};

export default defineConfig({
  test: {
    ...common,
    maxWorkers: '100%',
    sequence: { sequencer: SlowFirst },
    globalSetup: `${import.meta.dirname}/packages/core/test/temporary-cache.ts`,
    projects: [
      {
        test: {
          ...common,
          name: 'alone',
          include: ['{packages,tools}/*/test/**/*.test.ts'],
          exclude: [...SHARING, '**/node_modules/**'],
        },
      },
      { test: { ...common, name: 'shared', include: SHARING, isolate: false } },
    ],
  },
});
