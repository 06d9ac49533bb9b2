import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';

/** Each import in a package's source, as `file -> specifier`. */
function importsOf(name) {
  const root = join(import.meta.dirname, '../..', name, 'src');
  return readdirSync(root, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      ts
        .preProcessFile(readFileSync(join(root, file), 'utf8'))
        .importedFiles.map(({ fileName }) => `${file} -> ${fileName}`),
    );
}

it('kit imports no package of ours but core, and nothing unstable of that', () => {
  const ours = importsOf('kit').flatMap((line) => line.match(/@warpline\/.*/) ?? []);
  expect(new Set(ours)).toEqual(
    new Set(['@warpline/core', '@warpline/core/driver', '@warpline/core/native']),
  );
});

it.for(['kit', 'blas'])('only the index of %s imports its tuning', (name) => {
  const importers = importsOf(name).filter((line) => line.includes('/tuning/'));
  expect(new Set(importers.map((line) => line.split(' ')[0]))).toEqual(new Set(['index.ts']));
});
