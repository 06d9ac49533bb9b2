/** The JSON format of the shipped table and of users' tuning results. */
import { WarplineError } from '@warpline/core';
import { invalid, show } from '../checks.js';

const FORMAT = 'warpline-tuning';
const VERSION = 1;

/** A row of a table. It applies wherever every field that it has is matched. */
export interface Entry {
  readonly kernel: string;
  readonly device?: string;
  readonly architecture?: string;
  readonly vendor?: string;
  readonly kind?: string;
  readonly driver?: string;
  readonly dtypes?: readonly string[];
  readonly bucket?: string;
  readonly parameters: Readonly<Record<string, number>>;
}

/** From the most telling field to the least. */
export const CONDITIONS = ['device', 'architecture', 'vendor', 'kind', 'driver', 'dtypes', 'bucket'] as const;

const FIELDS: readonly string[] = ['kernel', ...CONDITIONS, 'parameters'];

function isEntry(entry: Partial<Entry> | null): boolean {
  const numbers =
    Object(entry?.parameters) === entry?.parameters &&
    Object.values(entry?.parameters ?? [null]).every(Number.isFinite);
  return typeof entry?.kernel === 'string' && numbers && Array.isArray(entry.dtypes ?? []);
}

/** `origin` says where the text came from. */
export function parseTable(origin: string, text: string): Entry[] {
  let table: { format?: unknown; version?: unknown; entries?: unknown } | null;
  try {
    // Trimming also drops a byte-order mark.
    table = JSON.parse(text.trim()) as typeof table;
  } catch (cause) {
    const reason = text.includes('\0') ? 'it looks like UTF-16. Save it as UTF-8.' : (cause as Error).message;
    throw new WarplineError('invalid-argument', `${origin} is not JSON: ${reason}`, { cause });
  }
  if (table?.format !== FORMAT)
    throw invalid(`${origin} does not hold tuning results: its format is not '${FORMAT}'.`);
  if (table.version !== VERSION) {
    const problem = `${origin} has format version ${String(table.version)}, and this release reads version ${VERSION}`;
    throw new WarplineError('unsupported', `${problem}. Upgrade Warpline.`);
  }
  if (!Array.isArray(table.entries)) throw invalid(`${origin} has no list of entries.`);
  const entries = table.entries as Entry[];
  for (const [index, entry] of entries.entries()) {
    // With a misspelt condition, an entry would apply everywhere.
    const stranger = Object.keys(entry ?? {}).find((field) => !FIELDS.includes(field));
    if (stranger !== undefined)
      throw invalid(
        `Entry ${index} of ${origin} has ${show(stranger)}, but its fields can only be ${FIELDS.join(', ')}.`,
      );
    if (!isEntry(entry))
      throw invalid(
        `Entry ${index} of ${origin} needs a kernel's name, numbers as parameters, and any dtypes as a list.`,
      );
  }
  return entries;
}

export function printTable(entries: readonly Entry[]): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, entries }, null, 2)}\n`;
}

/** A newer entry replaces an older one with the same conditions. The newest come last. */
export function mergeEntries(older: readonly Entry[], newer: readonly Entry[]): Entry[] {
  const keyOf = (entry: Entry): string =>
    JSON.stringify([entry.kernel, ...CONDITIONS.map((field) => entry[field])]);
  const all = [...older, ...newer];
  const newest = new Map(all.map((entry, index) => [keyOf(entry), index]));
  return all.filter((entry, index) => newest.get(keyOf(entry)) === index);
}
