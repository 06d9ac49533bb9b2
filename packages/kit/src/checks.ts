/** Argument checks. `subject` says where the value came from, as in `gemm: a`. */
import { BufferView, Device, Stream, WarplineError, type DeviceInfo, type Dtype } from '@warpline/core';

/** An `invalid-argument` error. */
export function invalid(message: string): WarplineError {
  return new WarplineError('invalid-argument', message);
}

/** A value, as an error names it. */
export function show(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (value instanceof BufferView) return `a buffer of ${value.length} ${value.dtype}`;
  if (Object(value) !== value) return String(value);
  if (typeof value === 'function') return 'a function';
  if (value instanceof Promise) return 'a promise that was not awaited';
  if (Array.isArray(value)) return `a JavaScript list of ${value.length}`;
  return `an instance of ${(value as object).constructor?.name ?? 'Object'}`;
}

/** The stream itself, or a device's default one. */
export function streamOf(subject: string, target: Device | Stream): Stream {
  if (target instanceof Stream) return target;
  if (target instanceof Device) return target.stream;
  throw invalid(`${subject} takes a device or a stream, but got ${show(target)}.`);
}

/** Refuses what is not a device. */
export function checkDevice(subject: string, device: Device): void {
  if (!(device instanceof Device)) throw invalid(`${subject} takes a device, but got ${show(device)}.`);
}

/** Refuses what is neither a function nor absent. */
export function checkCallback(subject: string, callback: unknown): void {
  if (callback !== undefined && typeof callback !== 'function')
    throw invalid(`${subject} must be a function, but is ${show(callback)}.`);
}

/** The names of an options object, all of which the compiler makes the caller list. */
export function namesOf<Options>(names: Record<keyof Options, true>): readonly string[] {
  return Object.keys(names);
}

/** Refuses what is not a safe integer. */
export function checkInteger(subject: string, value: number): void {
  if (!Number.isSafeInteger(value))
    throw invalid(`${subject} must be a whole number, but is ${show(value)}.`);
}

/** Refuses what is not a safe integer of at least `least`. */
export function checkCount(subject: string, value: number, least = 0): void {
  if (!Number.isSafeInteger(value) || value < least) {
    throw invalid(`${subject} must be a whole number of at least ${least}, but is ${show(value)}.`);
  }
}

/** Refuses what is not among `choices`. */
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

/** Whether a device can compute in a dtype. */
export function hasDtype({ features }: DeviceInfo, dtype: Dtype): boolean {
  if (dtype !== 'f64' && dtype !== 'c128') return true;
  return features.includes('f64') || features.includes('emulated-f64');
}

/** Throws `unsupported` unless it can. */
export function requireDtype(subject: string, info: DeviceInfo, dtype: Dtype): void {
  if (hasDtype(info, dtype)) return;
  const problem = `${subject} needs f64, which ${info.name} lacks through ${info.driver}`;
  throw new WarplineError('unsupported', `${problem}. The cpu, cuda and webgpu drivers have it.`);
}
