/**
 * Lets one process or thread at a time change a file. The lock is a folder beside it, since making one is atomic on
 * every file system. The libraries for this install signal handlers, which keep Ctrl+C from stopping a busy program.
 */
import { mkdirSync, rmSync, statSync } from 'node:fs';

/** A holder needs milliseconds, so a lock this old was left by one that died. */
const ABANDONED_MILLISECONDS = 5000;
const POLL_MILLISECONDS = 4;

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function isAbandoned(lock: string): boolean {
  const made = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  return made !== undefined && Math.abs(Date.now() - made) > ABANDONED_MILLISECONDS;
}

const unlock = (lock: string): void => rmSync(lock, { recursive: true, force: true });

export function withFileLock(path: string, change: () => void): void {
  const lock = `${path}.lock`;
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  while (!tryLock(lock)) {
    // Under a lock of its own, or a second waiter would remove the one that the first has just made.
    if (isAbandoned(lock)) withFileLock(lock, () => isAbandoned(lock) && unlock(lock));
    else Atomics.wait(sleeper, 0, 0, POLL_MILLISECONDS * (0.5 + Math.random()));
  }
  try {
    change();
  } finally {
    unlock(lock);
  }
}
