import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ESLint } from 'eslint';
import { expect, it } from 'vitest';

const root = join(import.meta.dirname, '../../..');
const eslint = new ESLint({
  cwd: root,
  overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  ruleFilter: ({ ruleId }) => ruleId === 'no-restricted-syntax',
});

async function complaints(file: string, text: string) {
  const [result] = await eslint.lintText(text, { filePath: join(root, 'packages', file) });
  return result!.messages.map(({ message }) => message);
}

it.each([
  ['compiler/src/ir/a.ts', './types.js', '../passes/fold.js'],
  ['compiler/src/front/c/check/a.ts', '../../../ir/types.js', '../../typescript/unit.js'],
  ['compiler/src/front/c/check/a.ts', '../index.js', '../../../index.js'],
  ['compiler/src/front/typescript/a.ts', '../c/index.js', '../../passes/fold.js'],
  ['compiler/src/library/a.ts', '../front/c/index.js', '../passes/inline.js'],
  ['compiler/src/passes/a.ts', '../library/index.js', '../front/c/index.js'],
  ['compiler/src/passes/wasm/vectorize/a.ts', '../../fold.js', '../../../targets/wasm/binary.js'],
  ['compiler/src/targets/cuda/a.ts', '../c/code.js', '../opencl/dialect.js'],
  ['compiler/src/targets/wgsl/a.ts', '../../passes/fold.js', '@warpline/core'],
  ['core/src/a.ts', '@warpline/compiler/wgsl', '@warpline/driver-cpu'],
  ['driver-cpu/src/a.ts', '@warpline/core/driver', '@warpline/driver-cuda'],
  ['kit/src/a.ts', '@warpline/core/native', '@warpline/core/unstable'],
  ['kit/src/a.ts', '@warpline/core', '@warpline/compiler'],
  ['blas/src/a.ts', '@warpline/kit', '@warpline/array'],
  ['unlisted/src/a.ts', 'node:fs', '@warpline/core'],
])('%s may import %s, but not %s', async (file, allowed, refused) => {
  const forms = (path: string) =>
    `import '${path}'; export * from '${path}'; void import('${path}'); type T = import('${path}').T;`;
  expect(await complaints(file, forms(allowed))).toEqual([]);
  expect(await complaints(file, forms(refused))).toEqual(
    Array(4).fill(expect.stringContaining('may import')),
  );
});

it("every one of the compiler's front ends and targets has a rule", async () => {
  for (const group of ['front', 'targets']) {
    for (const folder of readdirSync(join(root, 'packages/compiler/src', group)))
      expect(
        await complaints(`compiler/src/${group}/${folder}/a.ts`, "import '../../index.js';"),
      ).toHaveLength(1);
  }
});
