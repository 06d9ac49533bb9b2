/** What keeps every later walk of the program shallow, and compile time in proportion to the source. */
import { CompileError } from '../../compile-error.js';
import type { Span } from '../../ir/span.js';

/** Levels of brackets, operators and statements. A run of `a + b + c` or of `else if` is one level. */
export const MAX_NESTING = 256;
/** Pointers, arrays and structs inside one another. */
export const MAX_TYPE_DEPTH = 64;
export const MAX_CALL_DEPTH = 64;
export const MAX_OVERLOADS = 1024;
export const MAX_TYPE_BYTES = 2 ** 30;
export const MAX_VARIABLE_BYTES = 2 ** 24;
export const MAX_CONSTANT_DATA_BYTES = 2 ** 26;
export const MAX_ALIGNMENT = 2 ** 12;

export function checkNesting(depth: number, span: Span): void {
  if (depth <= MAX_NESTING) return;
  const message = `code is nested more than ${MAX_NESTING} levels deep; move part of it to a variable or a function`;
  throw new CompileError('limit', message, span);
}

export function checkBytes(what: string, bytes: number, limit: number, span: Span): void {
  if (bytes > limit)
    throw new CompileError('limit', `${what} takes ${bytes} bytes; the limit is ${limit}`, span);
}
