/** Every declaration that can be reached from a package's entry points, as API Extractor prints it. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { stableEntryPointsOf, type Package } from './packages.js';

export function apiReport(subject: Package): string {
  const { name, folder, exports } = subject;
  const scratch = join(folder, '.cache');
  // It takes one entry point, so each of ours becomes a namespace of that one.
  const namespaces = stableEntryPointsOf(subject).map((entry) => {
    const path = entry.slice(name.length);
    const { default: file } = exports[`.${path}`] as { default: string };
    return `export * as ${path.slice(1) || 'main'} from '.${file}';`;
  });
  mkdirSync(scratch, { recursive: true });
  writeFileSync(join(scratch, 'entries.d.ts'), namespaces.join('\n'));

  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, 'package.json'),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: join(scratch, 'entries.d.ts'),
      // What a library shows of kit's types is part of its own promise.
      bundledPackages: ['@warpline/kit'],
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: 'nodenext', target: 'esnext', types: [], skipLibCheck: true },
        },
      },
      apiReport: {
        enabled: true,
        includeForgottenExports: true,
        reportFileName: 'package',
        reportFolder: scratch,
        reportTempFolder: scratch,
      },
    },
  });
  Extractor.invoke(config, { localBuild: true, messageCallback: (message) => (message.handled = true) });
  return readFileSync(join(scratch, 'package.api.md'), 'utf8');
}
