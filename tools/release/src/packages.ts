import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly exports: Readonly<Record<string, unknown>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly peerDependencies?: Readonly<Record<string, string>>;
}

export interface Package extends Manifest {
  readonly folder: string;
}

export const ROOT = join(import.meta.dirname, '../../..');

export function readPackage(folder: string): Package {
  return { ...(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest), folder };
}

export const PACKAGES: readonly Package[] = readdirSync(join(ROOT, 'packages')).map((name) =>
  readPackage(join(ROOT, 'packages', name)),
);

/** `name` and all the packages that it needs, each after those that it needs itself. */
export function withDependencies(name: string): Package[] {
  const found = PACKAGES.find((each) => each.name === name);
  if (!found) return [];
  const needed = Object.keys({ ...found.dependencies, ...found.peerDependencies });
  return [...new Set([...needed.flatMap(withDependencies), found])];
}

/** What can be imported from a package, such as `@warpline/core/kernel`. */
export function entryPointsOf({ name, exports }: Manifest): string[] {
  return Object.keys(exports)
    .filter((path) => path !== './package.json')
    .map((path) => name + path.slice(1));
}

/** Those that later releases keep working. */
export function stableEntryPointsOf(manifest: Manifest): string[] {
  return entryPointsOf(manifest).filter((entry) => !entry.includes('/unstable'));
}
