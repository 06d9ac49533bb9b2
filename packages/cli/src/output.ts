/** Results go to standard output, and progress to standard error if that is a terminal. */
import { statSync, writeFileSync } from 'node:fs';
import { WarplineError } from '@warpline/core';
import type { ProgramSource } from '@warpline/core/node';
import { SingleBar } from 'cli-progress';
import { UsageError } from './usage-error.js';

let json = false;

export function useJson(): void {
  json = true;
}

export function report(data: object, text: string, textTo: NodeJS.WriteStream = process.stdout): void {
  if (json) process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
  else if (text) textTo.write(`${text.trimEnd()}\n`);
}

/** Text about a failure whose JSON is reported separately. */
export function explain(text: string): void {
  if (!json) process.stderr.write(text);
}

export function describeFailure({
  code,
  message,
  location,
}: WarplineError): Pick<WarplineError, 'code' | 'message' | 'location'> {
  return { code, message, location };
}

/** Equal for all paths and links to one file. None if it cannot be reached. */
function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

/** Writes what was made from a source, but never over its file or one that it includes. */
export function save(path: string, data: string | Uint8Array, { options }: ProgramSource): void {
  const identity = identityOf(path);
  const inputs = [options.name!, ...Object.keys(options.includes ?? {})];
  const input = identity && inputs.find((each) => identityOf(each) === identity);
  if (input) throw new UsageError(`--output ${path} would overwrite the source ${input}. Name another file.`);
  try {
    writeFileSync(path, data);
  } catch (cause) {
    throw new WarplineError('invalid-argument', `Cannot write ${path}: ${(cause as Error).message}`, {
      cause,
    });
  }
}

export function formatTable(rows: readonly (readonly string[])[]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export async function withProgress<Result>(
  work: (advance: (fraction: number, step: string) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: '{bar} {percentage}% {step}',
    clearOnComplete: true,
    linewrap: true,
    barsize: 24,
  });
  bar.start(1, 0, { step: '' });
  try {
    return await work((fraction, step) => bar.update(fraction, { step }));
  } finally {
    bar.stop();
  }
}
