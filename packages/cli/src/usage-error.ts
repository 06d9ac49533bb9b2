import { WarplineError } from '@warpline/core';

/** A fault in the command line, as opposed to a failure of the work. */
export class UsageError extends Error {}

/** Runs a call whose only doubtful arguments are options of the command. */
export async function blameOptions<Result>(call: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (cause) {
    if (!(cause instanceof WarplineError && cause.code === 'invalid-argument')) throw cause;
    // The user knows `--kernel`, not `tune: kernels: each`.
    const message = cause.message.replace(/^\w+: (kernel|bucket|routine|local)(s: each)?\b/, '--$1');
    throw new UsageError(message, { cause });
  }
}
