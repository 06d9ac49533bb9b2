import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { DEVICE, DTYPES, positiveInteger, withDevice } from '../device-options.js';
import { findLibraries } from '../libraries.js';
import { formatTable, report, withProgress } from '../output.js';
import { blameOptions } from '../usage-error.js';

export function tuneCommand(program: CommandUnknownOpts): void {
  program
    .command('tune')
    .description(
      'search for faster kernel parameters, and save them for later processes; Ctrl+C keeps those found',
    )
    .addOption(DEVICE)
    .addOption(DTYPES)
    .option('--kernel <names...>', 'only these, such as gemm-gpu or reduce')
    .option('--bucket <names...>', 'only these sizes, such as large')
    .option('--seconds <n>', 'for the whole search', positiveInteger, 60)
    .option('--no-save', 'only report the winners')
    .action(({ device: select, dtype, kernel, bucket, seconds, save }) =>
      withDevice(select, async (device) => {
        const { tune } = await import('@warpline/kit');
        const libraries = await findLibraries();
        // With no dtypes it only checks the names, which depend on the device.
        await blameOptions(() =>
          tune(libraries, device, { dtypes: [], kernels: kernel, buckets: bucket, save: false }),
        );
        const interrupted = new AbortController();
        process.once('SIGINT', () => interrupted.abort());
        const results = await withProgress((advance) =>
          tune(libraries, device, {
            dtypes: dtype,
            kernels: kernel,
            buckets: bucket,
            seconds,
            save,
            signal: interrupted.signal,
            onProgress: (now) => advance(now.fraction, `${now.kernel} ${now.dtype} ${now.bucket}`),
          }),
        );
        const rows = results.map((each) => [
          each.kernel,
          each.dtype,
          each.bucket,
          String(each.tried),
          `${(each.formerMilliseconds / each.milliseconds).toFixed(2)}×`,
          Object.entries(each.parameters)
            .map((pair) => pair.join('='))
            .join(' '),
        ]);
        const { name, driver } = device.info;
        const table = formatTable([['Kernel', 'Type', 'Bucket', 'Tried', 'Gain', 'Parameters'], ...rows]);
        report({ device: name, driver, results }, `${name}, through ${driver}\n${table}`);
      }),
    );
}
