import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { clearDiskCache, diskCacheUsage, type DiskCacheUsage } from '@warpline/core/node';
import { DEVICE, DTYPES, withDevice } from '../device-options.js';
import { findLibraries } from '../libraries.js';
import { report, withProgress } from '../output.js';
import { blameOptions } from '../usage-error.js';

const mebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

function reportUsage(verb: string, usage: DiskCacheUsage | undefined): void {
  if (!usage)
    return report({ enabled: false }, 'The disk cache is off. See WARPLINE_CACHE and WARPLINE_CACHE_DIR.');
  const { folder, entries, bytes, maxBytes } = usage;
  report(
    { enabled: true, ...usage },
    `${folder} ${verb} ${entries} kernels in ${mebibytes(bytes)}, of at most ${mebibytes(maxBytes)}.`,
  );
}

export function cacheCommand(program: CommandUnknownOpts): void {
  const cache = program
    .command('cache')
    .description('the disk cache of kernels compiled for CUDA and OpenCL');
  cache
    .command('info')
    .description('show its folder and size')
    .action(async () => reportUsage('holds', await diskCacheUsage()));
  cache
    .command('fill')
    .description('compile the kernels of BLAS and other libraries ahead of their first use')
    .addOption(DEVICE)
    .addOption(DTYPES)
    .option('--routine <names...>', 'only these, such as gemm or axpy')
    .action(async ({ device: select, dtype, routine: routines }) => {
      await withDevice(select, async (device) => {
        const { fillCache } = await import('@warpline/kit');
        const libraries = await findLibraries();
        // With no dtypes it only checks the names.
        await blameOptions(() => fillCache(libraries, device, { dtypes: [], routines }));
        const { driver } = device.info;
        if (driver !== 'cuda' && driver !== 'opencl')
          return console.error(
            `The ${driver} driver keeps nothing on disk. Choose cuda or opencl with --device.`,
          );
        await withProgress((onProgress) =>
          fillCache(libraries, device, { dtypes: dtype, routines, onProgress }),
        );
      });
      reportUsage('holds', await diskCacheUsage());
    });
  cache
    .command('clear')
    .description('delete its kernels; tuning results stay')
    .action(async () => reportUsage('is cleared. It held', await clearDiskCache()));
}
