/**
 * Runs after `changeset version`, which leaves out the private all-in-one package, and keeps a peer range that the new
 * version satisfies. The packages are released together and tested only together, so each needs the core of its release.
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGES, readPackage, ROOT, type Package } from './packages.js';

const CORE = '@warpline/core';
const { version } = PACKAGES.find(({ name }) => name === CORE)!;

function write({ folder, ...manifest }: Package): void {
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

write({ ...readPackage(ROOT), version });
for (const each of PACKAGES) {
  if (each.peerDependencies?.[CORE])
    write({ ...each, peerDependencies: { ...each.peerDependencies, [CORE]: `workspace:>=${version}` } });
}
