import { saveEntries } from '#tuning-file';
import { checkOptions, invalid, show } from '../checks.js';
import { parseTable, printTable } from './format.js';
import { addTunedEntries, tunedEntries } from './lookup.js';

/** Every result that `tune` has found or that was imported, as JSON text. */
export function exportTuning(): string {
  return printTable(tunedEntries());
}

/** Adds exported results to this process's. With `save`, Node also keeps them for later processes. */
export function importTuning(text: string, options: { readonly save?: boolean } = {}): void {
  if (typeof text !== 'string')
    throw invalid(`importTuning takes the text that exportTuning gave, but got ${show(text)}.`);
  checkOptions('importTuning', options);
  const entries = parseTable('The text given to importTuning', text);
  if (options.save) saveEntries(entries);
  addTunedEntries(entries);
}
