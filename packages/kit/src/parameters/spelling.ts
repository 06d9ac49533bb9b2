/** Finds the entries that could never apply, since they name something that does not exist. */
import { DTYPE_NAMES, type DeviceInfo } from '@warpline/core';
import { show } from '../checks.js';
import { CONDITIONS, type Entry } from './format.js';
import type { Tunable } from './tunable.js';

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

/** Whether a kernel's name is one that the library with this prefix must know. Others may be another library's. */
export function isUnder(prefix: string, kernel: string): boolean {
  return prefix === plain(kernel.slice(0, kernel.indexOf('/') + 1));
}

/** Any name may be a device's, a vendor's or a driver's, so one that differs only in case or spacing is taken to match. */
export const plain = (name: string | undefined): string | undefined => name?.toLowerCase().replace(/\s/g, '');

export function misspellingIn(entry: Entry, { choices, buckets }: Tunable): string | undefined {
  const notText = CONDITIONS.find((field) => field !== 'dtypes' && typeof (entry[field] ?? '') !== 'string');
  if (notText) return `${notText} must be a string, but is ${JSON.stringify(entry[notText])}`;
  return (
    strangerAmong('parameter', Object.keys(entry.parameters), Object.keys(choices)) ??
    strangerAmong('dtype', entry.dtypes ?? [], DTYPE_NAMES) ??
    strangerAmong('kind', [entry.kind ?? 'gpu'], KINDS) ??
    strangerAmong('bucket', typeof entry.bucket === 'string' ? [entry.bucket] : [], Object.keys(buckets))
  );
}
