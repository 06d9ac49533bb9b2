import { BufferView } from '@warpline/core';
import { show, type StoredScalar } from '@warpline/kit';
import type { Call } from '../call.js';
import type { BlasDtype, ComplexDtype, OperandDtype, RealOf } from '../dtypes.js';
import type { BufferLike } from '../views/strided.js';

/** A complex scalar. */
export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** One value of dtype `T` on the host. */
export type HostScalar<T extends OperandDtype = BlasDtype> =
  number | (T extends ComplexDtype ? Complex : never);

/** A value, or a one-element buffer that the routine reads when it runs, so that the host need not wait for it. */
export type Scalar<T extends OperandDtype = BlasDtype> = HostScalar<T> | BufferLike<T>;

/** A `Scalar` that is real even in a complex call. */
export type RealScalar<T extends BlasDtype = BlasDtype> = number | BufferLike<RealOf<T>>;

export interface Alpha<T extends OperandDtype = BlasDtype> {
  /** 1 by default. When it is 0, what it multiplies is not read. */
  readonly alpha?: Scalar<NoInfer<T>>;
}

export interface AlphaBeta<T extends OperandDtype = BlasDtype> extends Alpha<T> {
  /** 0 by default. When it is 0, the output is not read. */
  readonly beta?: Scalar<NoInfer<T>>;
}

function hostScalar(call: Call, name: string, scalar: unknown, complex: boolean): Complex {
  if (typeof scalar === 'number') {
    if (call.precision.valueDtype === 'i32' && scalar !== (scalar | 0))
      throw call.invalid(`${name} must be a whole number that fits in i32 when a is i8, but is ${scalar}.`);
    return { re: scalar, im: 0 };
  }
  const { re, im } = (scalar ?? {}) as Partial<Complex>;
  if (complex && typeof re === 'number' && typeof im === 'number') return { re, im };
  const wanted = complex ? 'a number, { re, im }' : 'a number';
  throw call.invalid(`${name} must be ${wanted} or a buffer of one element, but is ${show(scalar)}.`);
}

export function scalarOperand(call: Call, name: string, scalar: Scalar<OperandDtype>): StoredScalar {
  const isWhole = call.precision.valueDtype === 'i32';
  if (typeof scalar === 'number' && !isWhole) return { source: 'host', re: scalar, im: 0 };
  if (scalar instanceof BufferView && scalar.length === 1) {
    return isWhole
      ? { source: 'device-value', storage: call.storage(name, scalar, 0, 1, 'i32') }
      : { source: 'device', storage: call.storage(name, scalar, 0, 1) };
  }
  return { source: 'host', ...hostScalar(call, name, scalar, call.precision.complex) };
}

export function alphaOperand(call: Call, { alpha = 1 }: Alpha): StoredScalar {
  return scalarOperand(call, 'alpha', alpha);
}

export function scalarOperands(
  call: Call,
  { alpha = 1, beta = 0 }: AlphaBeta<OperandDtype>,
): Record<'alpha' | 'beta', StoredScalar> {
  return { alpha: scalarOperand(call, 'alpha', alpha), beta: scalarOperand(call, 'beta', beta) };
}

export function realScalarOperand(call: Call, name: string, scalar: RealScalar): StoredScalar {
  const { complex, realElementDtype } = call.precision;
  if (!complex) return scalarOperand(call, name, scalar);
  if (scalar instanceof BufferView && scalar.length === 1) {
    return { source: 'device-real', storage: call.storage(name, scalar, 0, 1, realElementDtype) };
  }
  return { source: 'host-real', ...hostScalar(call, name, scalar, false) };
}

/** Calls `use` with one scalar for a whole batch, or with a list that has one for each of its `count` members. */
export function withBatchScalar(
  call: Call,
  name: string,
  scalar: Scalar<OperandDtype> | readonly HostScalar[],
  count: number,
  use: (scalar: StoredScalar) => void,
): void {
  if (!Array.isArray(scalar)) return use(scalarOperand(call, name, scalar as Scalar));
  if (scalar.length !== count)
    throw call.invalid(`${name} lists ${scalar.length} values for a batch of ${count}.`);
  const { complex, realDtype, valueDtype } = call.precision;
  const parts = complex ? 2 : 1;
  const values = new { f32: Float32Array, f64: Float64Array, i32: Int32Array }[realDtype](count * parts);
  for (let index = 0; index < count; index++) {
    const { re, im } = hostScalar(call, name, scalar[index], complex);
    values[index * parts] = re;
    if (complex) values[index * parts + 1] = im;
  }
  call.executor.withScratch(valueDtype, values, (storage) => use({ source: 'list', storage }));
}
