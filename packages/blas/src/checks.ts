/** Argument checks. `subject` says where the value came from, as in `gemm: a`. */
import { BufferView, Device, Stream, WarplineError } from '@warpline/core';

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

/** Views show an `offset`, so it is a natural guess at an option, and ignoring it would give wrong results. */
export function refuseOffset(subject: string, options: object | undefined): void {
  const { offset } = (options ?? {}) as { offset?: unknown };
  if (offset)
    throw invalid(`${subject} has no offset option. Pass buffer.subarray(${show(offset)}) instead.`);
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
