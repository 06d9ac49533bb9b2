import { saveEntries } from '#tuning-file';
import { checkOptions } from '@warpline/core/driver';
import { invalid, show } from '../checks.js';
import { parseTable, printTable } from './format.js';
import { addTunedEntries, SHIPPED, strangeBucketIn, tunedEntries } from './lookup.js';
import { misspellingIn } from './spelling.js';
import { everyTunable } from './workloads.js';

/** Every result that `tune` has found or that was imported, as JSON text. */
export function exportTuning(): string {
  return printTable(tunedEntries());
}

/** Adds exported results to this process's. With `save`, Node also keeps them for later processes. */
export function importTuning(text: string, options: { readonly save?: boolean } = {}): void {
  if (typeof text !== 'string')
    throw invalid(`importTuning takes the text that exportTuning gave, but got ${show(text)}.`);
  checkOptions('importTuning', options, ['save']);
  const entries = parseTable('The text given to importTuning', text);
  const tunables = new Map(everyTunable().map((tunable) => [tunable.name, tunable]));
  for (const [index, entry] of entries.entries()) {
    const misspelling = misspellingIn(entry, SHIPPED) ?? strangeBucketIn(entry, tunables.get(entry.kernel)!);
    if (misspelling) throw invalid(`importTuning: in entry ${index}, ${misspelling}.`);
  }
  if (options.save) saveEntries(entries);
  addTunedEntries(entries);
}
