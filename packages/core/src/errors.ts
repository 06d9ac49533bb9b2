import type { SourceLocation } from '@warpline/compiler';
import { brand } from './brand.js';

/** What kind of failure a `WarplineError` is. */
export type ErrorCode =
  | 'unavailable'
  | 'invalid-argument'
  | 'compile'
  | 'unsupported'
  | 'limit'
  | 'out-of-memory'
  | 'disposed'
  | 'numerical'
  | 'kernel-fault'
  | 'device-lost'
  | 'aborted'
  | 'internal';

/** Every failure that Warpline reports. Branch on `code`; `cause` keeps the original error. */
export class WarplineError extends Error {
  static {
    brand(this, 'WarplineError');
  }

  override readonly name = 'WarplineError';
  readonly code: ErrorCode;
  /** The place in a kernel's source, when the failure has one. */
  readonly location: SourceLocation | undefined;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; location?: SourceLocation }) {
    super(message, options);
    this.code = code;
    this.location = options?.location;
  }
}

/** How a piece of work ended: its failure, or nothing. Promises of it never reject. */
export type Outcome = WarplineError | undefined;

export function invalidArgument(message: string): WarplineError {
  return new WarplineError('invalid-argument', message);
}

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/**
 * Errors are told by name, since a driver may hold its own copy of the compiler or of core. WebAssembly's has the
 * compiler's name too, but no code.
 */
function hasCode(cause: unknown): cause is WarplineError {
  return cause instanceof Error && ['CompileError', 'WarplineError'].includes(cause.name) && 'code' in cause;
}

/** Keeps the code of an error that has one. Any other gets `code`, and `context` before its message. */
export function toWarplineError(
  cause: unknown,
  context: string,
  code: ErrorCode = 'internal',
): WarplineError {
  if (cause instanceof WarplineError) return cause;
  if (hasCode(cause))
    return new WarplineError(cause.code, cause.message, { cause, location: cause.location });
  return new WarplineError(code, `${context}: ${messageOf(cause)}`, { cause });
}

/** The user may look at a promise late or never, and that must not be an unhandled rejection. */
export function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Turns an outcome into a promise for the user. */
export function deliver<T>(outcome: Promise<Outcome>, value: T): Promise<T> {
  return handled(outcome.then((failure) => (failure ? Promise.reject(failure) : value)));
}

/** A short phrase for a value in an error message. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `an array of ${value.length}`;
  const name = (value.constructor as { name: string } | undefined)?.name ?? 'Object';
  return name === 'Object' ? 'an object' : `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
}
