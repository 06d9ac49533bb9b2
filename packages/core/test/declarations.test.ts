import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, it } from 'vitest';
import { typeProblems } from './type-problems.js';

const LIBRARY = join(import.meta.dirname, 'library');
const folder = mkdtempSync(join(tmpdir(), 'warpline-library-'));
afterAll(() => rmSync(folder, { recursive: true }));

// Copies, since TypeScript names a linked package's files by relative paths. As under pnpm, only core sees the compiler.
let installed = folder;
for (const name of ['core', 'compiler']) {
  installed = join(installed, 'node_modules/@warpline', name);
  for (const part of ['package.json', 'dist']) {
    const filter = (path) => !/\.(js|map|tsbuildinfo)$/.test(path);
    cpSync(join(import.meta.dirname, '../..', name, part), join(installed, part), {
      recursive: true,
      filter,
    });
  }
}
cpSync(LIBRARY, folder, { recursive: true });
writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');

it.each(readdirSync(LIBRARY))('a library can declare the inferred types in %s', (name) => {
  const file = pathToFileURL(join(folder, name));
  expect(typeProblems(file, ['lib.dom.d.ts'], { declaration: true, skipLibCheck: true })).toEqual([]);
});
