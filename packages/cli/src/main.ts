/** Exits with 0 on success, 1 when the work fails, and 2 when the command line is wrong. */
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from '@commander-js/extra-typings';
import { WarplineError } from '@warpline/core';
import { benchCommand } from './commands/bench.js';
import { cacheCommand } from './commands/cache.js';
import { checkCommand } from './commands/check.js';
import { compileCommand } from './commands/compile.js';
import { devicesCommand } from './commands/devices.js';
import { doctorCommand } from './commands/doctor.js';
import { tuneCommand } from './commands/tune.js';
import { typesCommand } from './commands/types.js';
import { describeFailure, explain, report, useJson } from './output.js';
import { UsageError } from './usage-error.js';

const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

const program = new Command('warpline')
  .description('Numerical computing on CUDA, OpenCL, WebGPU and the CPU.')
  .version(version)
  .option('--json', 'print results and errors as JSON')
  .on('option:json', useJson)
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ writeErr: explain })
  .showHelpAfterError('Add --help for more.')
  .exitOverride();

for (const add of [
  devicesCommand,
  doctorCommand,
  checkCommand,
  compileCommand,
  typesCommand,
  benchCommand,
  tuneCommand,
  cacheCommand,
])
  add(program);

// The reader has gone, as in `warpline compile … | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

function refuseCommandLine(message: string, text: string): void {
  report({ error: { code: 'invalid-argument', message } }, text, process.stderr);
  process.exitCode = 2;
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has already written the text. Where a command is missing, that is the help, and there is no message.
    const message = error.code === 'commander.help' ? 'Name a command. --help lists them.' : error.message;
    if (error.exitCode !== 0) refuseCommandLine(message.replace(/^error: /, ''), '');
  } else if (error instanceof UsageError) {
    refuseCommandLine(error.message, error.message);
  } else if (error instanceof WarplineError) {
    report({ error: describeFailure(error) }, error.message, process.stderr);
    process.exitCode = error.code === 'aborted' ? 130 : 1;
  } else {
    throw error;
  }
}
