/** A browser has no file of tuning results: they last until the page closes, unless they are exported. */
import type * as file from './file.js';

export const loadEntries: typeof file.loadEntries = () => [];

export const saveEntries: typeof file.saveEntries = () => {};
