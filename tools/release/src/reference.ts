/** Writes the API reference, from the TSDoc of every entry point that is meant for users. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Application } from 'typedoc';
import { PACKAGES, ROOT, stableEntryPointsOf } from './packages.js';

const target = resolve(process.argv[2] ?? join(ROOT, 'tools/release/dist/reference'));
const scratch = join(ROOT, '.cache/reference');

// A module is named after its file, so each entry point gets one with the name that users import.
const entryPoints = PACKAGES.filter(({ name }) => name !== '@warpline/kit')
  .flatMap(stableEntryPointsOf)
  .map((entry) => {
    const file = join(scratch, `${entry}.ts`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `/** @module ${entry} */\nexport * from '${entry}';\n`);
    return file;
  });
const tsconfig = join(scratch, 'tsconfig.json');
const compilerOptions = { module: 'nodenext', target: 'esnext', types: [], skipLibCheck: true };
writeFileSync(tsconfig, JSON.stringify({ compilerOptions, files: entryPoints }));

const typedoc = await Application.bootstrapWithPlugins({
  name: 'Warpline',
  entryPoints,
  tsconfig,
  readme: 'none',
  disableSources: true,
  externalPattern: ['**/node_modules/**'],
  excludeExternals: true,
  validation: { notExported: false },
  logLevel: 'Warn',
});
const project = await typedoc.convert();
if (!project) throw new Error('The declarations could not be read. Run npm run setup first.');
await typedoc.generateDocs(project, target);
console.log(`The API reference is at ${join(target, 'index.html')}`);
