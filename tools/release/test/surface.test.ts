import { basename, join } from 'node:path';
import ts from 'typescript';
import { expect, it } from 'vitest';
import { BUNDLED } from '../src/all-in-one.js';
import { apiReport } from '../src/api-report.js';
import { PACKAGES, readPackage, ROOT, stableEntryPointsOf } from '../src/packages.js';

const LIBRARIES = PACKAGES.filter((each) => stableEntryPointsOf(each).length > 0);

it.for(LIBRARIES)('$name has the surface that its report shows', async (library) => {
  await expect(apiReport(library)).toMatchFileSnapshot(
    join(library.folder, `${basename(library.folder)}.api.md`),
  );
});

it('every public name has TSDoc', () => {
  const files = LIBRARIES.flatMap(({ folder, exports }) =>
    Object.entries(exports)
      .filter(([path]) => !path.startsWith('./unstable'))
      .map(([, { types }]) => join(folder, types)),
  );
  const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
  const checker = program.getTypeChecker();
  const names = files.flatMap((file) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))),
  );
  const declared = names.map((name) =>
    name.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(name) : name,
  );
  const bare = declared.filter((name) => name.getDocumentationComment(checker).length === 0);
  expect(names.length).toBeGreaterThan(100);
  expect(
    [...new Set(bare)].map(({ name, declarations }) => `${declarations[0].getSourceFile().fileName} ${name}`),
  ).toEqual([]);
});

it('the all-in-one package has the version and the dependencies of its parts', () => {
  const root = readPackage(ROOT);
  const needed = BUNDLED.flatMap(({ dependencies = {} }) => Object.entries(dependencies))
    .filter(([name]) => !name.startsWith('@warpline/'))
    .map(([name, range]) => [name, range === 'catalog:' ? expect.any(String) : range]);
  expect(root.dependencies).toEqual(Object.fromEntries(needed));
  expect(root.version).toBe(BUNDLED[0].version);
});

it('each package needs a core that is no older than itself', () => {
  for (const { name, version, peerDependencies } of PACKAGES.filter((each) => each.peerDependencies))
    expect(peerDependencies['@warpline/core'], name).toBe(`workspace:>=${version}`);
});
