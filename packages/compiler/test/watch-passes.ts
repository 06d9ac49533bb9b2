/**
 * Runs before every test file of the workspace, so that each kernel which any test compiles is validated after every
 * pass. With `WARPLINE_DUMP_IR` set to a pattern, it also prints the IR after the passes whose names match. With
 * `WARPLINE_SAVE_WGSL` set to a folder, it saves each shader there, for `.ci/naga.js`.
 */
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

const dumped = process.env.WARPLINE_DUMP_IR && new RegExp(process.env.WARPLINE_DUMP_IR);

const saved = process.env.WARPLINE_SAVE_WGSL;

function save(source) {
  writeFileSync(join(saved, `${createHash('sha1').update(source).digest('hex')}.wgsl`), source);
}

/** The IR is never changed in place, and many passes find nothing to do. */
function isSame(kernel, other) {
  return Object.keys({ ...kernel, ...other }).every((name) => kernel[name] === other[name]);
}

// This package's own tests import its source, and all others its build.
const isOwn = expect.getState().testPath?.startsWith(import.meta.dirname);
for (const folder of isOwn ? ['dist', 'src'] : ['dist']) {
  const { dumpKernel, validateKernel, watchPasses, watchShaders } = await import(
    join(import.meta.dirname, '..', folder, 'unstable.js')
  );
  if (saved) watchShaders(save);
  let valid = {};
  watchPasses((pass, kernel) => {
    if (dumped && dumped.test(pass)) process.stderr.write(`// After ${pass}\n${dumpKernel(kernel)}\n`);
    try {
      if (!isSame(kernel, valid)) validateKernel(kernel);
      valid = kernel;
    } catch (cause) {
      throw new Error(`After ${pass}, ${kernel.name} has ${(cause as Error).message}`, { cause });
    }
  });
}
