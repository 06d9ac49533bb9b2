import { saveEntries } from '#tuning-file';
import { checkOptions } from '@warpline/core/driver';
import { invalid, show } from '../checks.js';
import { parseTable, printTable } from '../parameters/format.js';
import { addTunedEntries, tunedEntries } from '../parameters/lookup.js';
import { isUnder, misspellingIn, strangerAmong } from '../parameters/spelling.js';
import type { Library } from './library.js';

/** Every result that `tune` has found or that was imported, as JSON text. */
export function exportTuning(): string {
  return printTable(tunedEntries());
}

/** Adds exported results to this process's. With `save`, Node also keeps them for later processes. Another library's are not checked. */
export function importTuning(
  { prefix, workloads }: Library,
  text: string,
  options: { readonly save?: boolean } = {},
): void {
  if (typeof text !== 'string')
    throw invalid(`importTuning takes the text that exportTuning gave, but got ${show(text)}.`);
  checkOptions('importTuning', options, ['save']);
  const entries = parseTable('The text given to importTuning', text);
  const tunables = new Map(workloads.map(({ tunable }) => [tunable.name, tunable]));
  for (const [index, entry] of entries.entries()) {
    const tunable = tunables.get(entry.kernel);
    const misspelling = tunable
      ? misspellingIn(entry, tunable)
      : isUnder(prefix, entry.kernel) && strangerAmong('kernel', [entry.kernel], [...tunables.keys()]);
    if (misspelling) throw invalid(`importTuning: in entry ${index}, ${misspelling}.`);
  }
  if (options.save) saveEntries(entries);
  addTunedEntries(entries);
}
