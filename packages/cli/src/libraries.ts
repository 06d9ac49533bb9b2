/** Finds the libraries of kernels that `tune` and `cache fill` serve. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Library } from '@warpline/kit';

interface Manifest {
  readonly name?: string;
  readonly dependencies?: object;
  readonly devDependencies?: object;
}

const ENTRY_POINT = 'unstable/library';
const ABSENT: readonly unknown[] = ['MODULE_NOT_FOUND', 'ERR_PACKAGE_PATH_NOT_EXPORTED'];

function nearestManifest(folder: string): string | undefined {
  const path = join(folder, 'package.json');
  return existsSync(path) ? path : dirname(folder) === folder ? undefined : nearestManifest(dirname(folder));
}

/** The name and the entry point of each library among a package and its dependencies. */
function librariesOf(manifestPath: string): [name: string, file: string][] {
  const require = createRequire(manifestPath);
  const { name, dependencies, devDependencies } = require(manifestPath) as Manifest;
  return [...Object.keys({ ...dependencies, ...devDependencies }), ...(name ? [name] : [])].flatMap(
    (each) => {
      try {
        return [[each, require.resolve(`${each}/${ENTRY_POINT}`)] as [string, string]];
      } catch (error) {
        if (ABSENT.includes((error as NodeJS.ErrnoException).code)) return [];
        throw error;
      }
    },
  );
}

/** The command's own, and those of the project that it is run in, whose copy of a package is the one that counts. */
export function findLibraries(): Promise<Library[]> {
  const folders = [fileURLToPath(new URL('.', import.meta.url)), process.cwd()];
  const manifests = folders.flatMap((folder) => nearestManifest(folder) ?? []);
  const files = [...new Map(manifests.flatMap(librariesOf)).values()];
  return Promise.all(
    files.map(async (file) => ((await import(pathToFileURL(file).href)) as { default: Library }).default),
  );
}
