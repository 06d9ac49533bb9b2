import { CompileError } from '../../compile-error.js';
import type { Span } from '../../ir/span.js';

/** The source is wrong, so the whole program is refused. */
export function fail(message: string, span: Span): never {
  throw new CompileError('compile', message, span);
}

/** The source is valid but beyond this compiler, so the kernels that reach it are refused. */
export function refuse(message: string, span: Span): never {
  throw new CompileError('unsupported', message, span);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
