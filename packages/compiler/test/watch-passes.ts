/**
 * Runs before every test file of the workspace, so that each kernel which any test compiles is validated after every
 * pass. With `WARPLINE_DUMP_IR` set to a pattern, it also prints the IR after the passes whose names match.
 */
import { join } from 'node:path';
import { expect } from 'vitest';

const dumped = process.env.WARPLINE_DUMP_IR && new RegExp(process.env.WARPLINE_DUMP_IR);

// This package's own tests import its source, and all others its build.
const isOwn = expect.getState().testPath?.startsWith(import.meta.dirname);
for (const folder of isOwn ? ['dist', 'src'] : ['dist']) {
  const { dumpKernel, validateKernel, watchPasses } = await import(
    join(import.meta.dirname, '..', folder, 'unstable.js')
  );
  watchPasses((pass, kernel) => {
    if (dumped && dumped.test(pass)) process.stderr.write(`// After ${pass}\n${dumpKernel(kernel)}\n`);
    try {
      validateKernel(kernel);
    } catch (cause) {
      throw new Error(`After ${pass}, ${kernel.name} has ${(cause as Error).message}`, { cause });
    }
  });
}
