import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,tools}/*/test/**/*.test.ts'],
    // Tests reach other packages as users do: built, and loaded by Node itself.
    server: { deps: { external: [/\/(packages|tools)\/[^/]+\/dist\//] } },
    // A vendor compiler's first build takes seconds.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    globalSetup: `${import.meta.dirname}/packages/core/test/temporary-cache.ts`,
    setupFiles: `${import.meta.dirname}/packages/compiler/test/watch-passes.ts`,
    expect: { requireAssertions: true },
  },
});
