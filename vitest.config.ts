import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW = /(browser|conformance|accuracy|cli|playground|drivers)\.test|\/(sweep\/|compile-|spills)/;

/** The tests of each package that spend their time in our compiler, which a new process takes seconds to warm up. */
const COMPILING = {
  ...Object.fromEntries(['compiler', 'kit', 'blas', 'array', 'fft', 'linalg'].map((name) => [name, /./])),
  ...Object.fromEntries(['cpu', 'opencl', 'webgpu'].map((name) => [`driver-${name}`, /^conformance/])),
  'driver-cuda': /^(compile-|spills)/,
  core: /^kernel/,
  conformance: /^(model|images)/,
};
const CHANGES_PROCESS = /\bvi\.(mock|doMock|stub|useFake)|process\.env\.\w+ = /;

/** These run one after another in the same process. */
const SHARING = Object.entries(COMPILING).flatMap(([name, pattern]) => {
  const folder = join(import.meta.dirname, 'packages', name, 'test');
  return (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
    .filter((file) => file.endsWith('.test.ts') && pattern.test(file))
    .filter((file) => !CHANGES_PROCESS.test(readFileSync(join(folder, file), 'utf8')))
    .map((file) => `packages/${name}/test/${file.replaceAll('\\', '/')}`);
});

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
