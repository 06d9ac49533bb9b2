/** Finds the entries that could never apply, since they name something that does not exist. */
import type { DeviceInfo } from '@warpline/core';
import { show } from '../checks.js';
import { DTYPES } from '../precision.js';
import { CONDITIONS, type Entry } from './format.js';

const KINDS: readonly DeviceInfo['kind'][] = ['gpu', 'cpu', 'emulated-gpu', 'accelerator'];

export function strangerAmong(
  what: string,
  given: readonly unknown[],
  known: readonly string[],
): string | undefined {
  const index = given.findIndex((name) => !known.includes(name as string));
  if (index < 0) return undefined;
  return `there is no ${what} ${show(given[index])}, only ${[...new Set(known)].join(', ')}`;
}

/** `shipped` has an entry for every kernel, with all its parameters. Buckets are checked where a kernel is at hand. */
export function misspellingIn(entry: Entry, shipped: readonly Entry[]): string | undefined {
  const notText = CONDITIONS.find((field) => field !== 'dtypes' && typeof (entry[field] ?? '') !== 'string');
  if (notText) return `${notText} must be a string, but is ${JSON.stringify(entry[notText])}`;
  const kernels = shipped.map(({ kernel }) => kernel);
  const parameters = Object.keys(shipped[kernels.indexOf(entry.kernel)]?.parameters ?? {});
  return (
    strangerAmong('kernel', [entry.kernel], kernels) ??
    strangerAmong('parameter', Object.keys(entry.parameters), parameters) ??
    strangerAmong('dtype', entry.dtypes ?? [], DTYPES) ??
    strangerAmong('kind', [entry.kind ?? 'gpu'], KINDS)
  );
}
