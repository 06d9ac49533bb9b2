/** The package `warpline`: the built packages as they are, in a `node_modules` of its own, behind re-exports. */
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryPointsOf, withDependencies } from './packages.js';

export const BUNDLED = withDependencies('@warpline/cli');

const EXPOSED = /^@warpline\/(core|blas|array|fft|linalg|driver-)/;

export function assemble(target: string): void {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(target, path)), { recursive: true });
    writeFileSync(join(target, path), text);
  };
  rmSync(target, { recursive: true, force: true });
  for (const { name, folder } of BUNDLED) {
    for (const part of ['package.json', 'dist', 'src']) {
      const filter = (path: string): boolean => !path.endsWith('.tsbuildinfo');
      cpSync(join(folder, part), join(target, 'node_modules', name, part), { recursive: true, filter });
    }
  }
  for (const entry of BUNDLED.flatMap(entryPointsOf).filter((each) => EXPOSED.test(each))) {
    for (const extension of ['.js', '.d.ts'])
      write(entry.replace('@warpline', 'entries') + extension, `export * from '${entry}';\n`);
  }
  write('warpline.js', "#!/usr/bin/env node\nimport './node_modules/@warpline/cli/dist/main.js';\n");
}
