/** Argument checks. `subject` says where the value came from, as in `gemm: a`. */
import { BufferView, Device, Stream, WarplineError } from '@warpline/core';
import { checkOptions } from '@warpline/core/driver';

export function invalid(message: string): WarplineError {
  return new WarplineError('invalid-argument', message);
}

export function show(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (value instanceof BufferView) return `a buffer of ${value.length} ${value.dtype}`;
  if (Object(value) !== value) return String(value);
  return `an instance of ${(value as object).constructor?.name ?? 'Object'}`;
}

export function streamOf(subject: string, target: Device | Stream): Stream {
  if (target instanceof Stream) return target;
  if (target instanceof Device) return target.stream;
  throw invalid(`${subject} takes a device or a stream, but got ${show(target)}.`);
}

export function checkDevice(subject: string, device: Device): void {
  if (!(device instanceof Device)) throw invalid(`${subject} takes a device, but got ${show(device)}.`);
}

export function checkCallback(subject: string, callback: unknown): void {
  if (callback !== undefined && typeof callback !== 'function')
    throw invalid(`${subject} must be a function, but is ${show(callback)}.`);
}

/** The names of an options object, all of which the compiler makes the caller list. */
export function namesOf<Options>(names: Record<keyof Options, true>): readonly string[] {
  return Object.keys(names);
}

/** Refuses a name that is not `known`. Other libraries' offsets and transposes get the way that is taken here. */
export function checkNames(subject: string, given: unknown, known: readonly string[]): void {
  try {
    checkOptions(subject, given, known);
  } catch (error) {
    const { offset, ...rest } = Object(given) as Record<string, unknown>;
    const refusal = (error as Error).message;
    if (offset !== undefined)
      throw invalid(`${refusal} It has no offset option. Pass buffer.subarray(${show(offset)}) instead.`);
    if (Object.keys(rest).some((name) => name.startsWith('trans')))
      throw invalid(`${refusal} It has no trans argument. Pass a matrix's .T or .H instead.`);
    throw error;
  }
}

export function checkInteger(subject: string, value: number): void {
  if (!Number.isSafeInteger(value))
    throw invalid(`${subject} must be a whole number, but is ${show(value)}.`);
}

export function checkCount(subject: string, value: number, least = 0): void {
  if (!Number.isSafeInteger(value) || value < least) {
    throw invalid(`${subject} must be a whole number of at least ${least}, but is ${show(value)}.`);
  }
}

export function checkChoice<Choice extends string>(
  subject: string,
  value: Choice,
  choices: readonly Choice[],
): void {
  if (!choices.includes(value))
    throw invalid(`${subject} must be ${choices.map(show).join(' or ')}, but is ${show(value)}.`);
}

export function checkChoices<Choice extends string>(
  subject: string,
  values: readonly Choice[],
  choices: readonly Choice[],
): void {
  if (!Array.isArray(values)) throw invalid(`${subject} must be an array, but is ${show(values)}.`);
  for (const value of values) checkChoice(`${subject}: each`, value, choices);
}

export function checkBuffer(subject: string, buffer: unknown): asserts buffer is BufferView {
  if (!(buffer instanceof BufferView)) {
    throw invalid(
      `${subject} must be a device buffer, but is ${show(buffer)}. Make one with device.upload().`,
    );
  }
}

/** Checks that a buffer holds the `span` elements that a view of the given shape reaches. */
export function checkSpan(subject: string, buffer: { length: number }, span: number, shape: string): void {
  if (span > buffer.length)
    throw invalid(`${subject} has ${buffer.length} elements, but ${shape} needs ${span}.`);
}
