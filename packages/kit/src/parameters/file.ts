/** The user's tuning results in Node. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { WarplineError } from '@warpline/core';
import { withFileLock } from './file-lock.js';
import { mergeEntries, parseTable, printTable, type Entry } from './format.js';

function withPath<Result>(verb: string, use: (path: string) => Result): Result {
  const { WARPLINE_TUNING_FILE, WARPLINE_CACHE_DIR } = process.env;
  try {
    return use(
      WARPLINE_TUNING_FILE || join(WARPLINE_CACHE_DIR || join(homedir(), '.warpline'), 'tuning.json'),
    );
  } catch (cause) {
    if (cause instanceof WarplineError) throw cause;
    const problem = `Cannot ${verb} the tuning results: ${(cause as Error).message}`;
    throw new WarplineError('unavailable', `${problem}. Set WARPLINE_TUNING_FILE to another path.`, {
      cause,
    });
  }
}

function entriesAt(path: string): Entry[] {
  const text = existsSync(path) ? decode(readFileSync(path)) : '';
  return text.trim() ? parseTable(path, text) : [];
}

export function loadEntries(): Entry[] {
  return withPath('read', entriesAt);
}

/** Adds to what the file holds now, which another process may have changed. A file that cannot be read is left alone. */
export function saveEntries(entries: readonly Entry[]): void {
  withPath('save', (given) => {
    // A symbolic link stays one.
    const path = existsSync(given) ? realpathSync(given) : given;
    const draft = `${path}.${process.pid}-${threadId}`;
    mkdirSync(dirname(path), { recursive: true });
    withFileLock(path, () => {
      writeFileSync(draft, printTable(mergeEntries(entriesAt(path), entries)));
      renameSync(draft, path);
    });
  });
}
