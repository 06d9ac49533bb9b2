import type { BufferView } from '@warpline/core';
import { checkInteger } from '@warpline/kit';
import type { Routine } from '../call.js';
import { realScalarOperand, type Complex, type RealScalar, type Scalar } from '../operands/scalar.js';
import type { BlasDtype, RealOf } from '../dtypes.js';
import type { BatchScalar } from '../routines/batched.js';
import * as routines from '../routines/index.js';
import type { InOrder, OneVector, TwoVectors } from '../routines/level1.js';
import type { RotmArguments, RotmgArguments } from '../routines/rotations.js';
import { CblasCall } from './call.js';

export class Level1<T extends BlasDtype> extends CblasCall {
  rotg(a: BufferView<T>, b: BufferView<T>, c: BufferView<RealOf<T>>, s: BufferView<T>): void {
    this.run(routines.rotg, { a, b, c, s });
  }

  rotmg(
    d1: BufferView<T>,
    d2: BufferView<T>,
    x1: BufferView<T>,
    y1: RealScalar<T>,
    param: BufferView<T>,
  ): void {
    this.run(routines.rotmg, { d1, d2, x1, y1, param } as RotmgArguments);
  }

  rot(
    n: number,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    c: RealScalar<T>,
    s: RealScalar<T>,
  ): void {
    this.run(routines.rot, Object.assign(this.#updated(n, x, incX, y, incY), { c, s }));
  }

  rotm(
    n: number,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    param: BufferView<T>,
  ): void {
    this.run(routines.rotm, Object.assign(this.#updated(n, x, incX, y, incY), { param }) as RotmArguments);
  }

  swap(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): void {
    this.run(routines.swap, this.#updated(n, x, incX, y, incY));
  }

  copy(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): void {
    this.run(routines.copy, this.#updated(n, x, incX, y, incY));
  }

  /** An increment that is not positive does nothing. */
  scal(n: number, alpha: Scalar<T>, x: BufferView<T>, incX: number): void {
    this.run(routines.scal, Object.assign(this.#one(n, x, incX, incX <= 0), { alpha }));
  }

  realScal(n: number, alpha: RealScalar<T>, x: BufferView<T>, incX: number): void {
    realScalarOperand(this.call, 'alpha', alpha);
    this.run(routines.scal, Object.assign(this.#one(n, x, incX, incX <= 0), { alpha }));
  }

  axpy(n: number, alpha: Scalar<T>, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): void {
    this.run(routines.axpy, Object.assign(this.#updated(n, x, incX, y, incY), { alpha }));
  }

  had(
    n: number,
    alpha: Scalar<T>,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    beta: Scalar<T>,
    z: BufferView<T>,
    incZ: number,
  ): void {
    this.run(routines.had, {
      ...this.#pair(n, x, incX, y, incY),
      z: this.vector('z', z, Math.max(n, 0), incZ),
      alpha,
      beta,
    });
  }

  dot(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): Promise<number> {
    return this.run(routines.dot, this.#pair(n, x, incX, y, incY)) as Promise<number>;
  }

  dotu(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): Promise<Complex> {
    return this.run(routines.dotu, this.#pair(n, x, incX, y, incY)) as Promise<Complex>;
  }

  dotc(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): Promise<Complex> {
    return this.run(routines.dotc, this.#pair(n, x, incX, y, incY)) as Promise<Complex>;
  }

  dsdot(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): Promise<number> {
    return this.run(routines.dsdot, this.#pair(n, x, incX, y, incY)) as Promise<number>;
  }

  sdsdot(
    n: number,
    sb: number,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
  ): Promise<number> {
    return this.run(
      routines.sdsdot,
      Object.assign(this.#pair(n, x, incX, y, incY), { sb }),
    ) as Promise<number>;
  }

  nrm2(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.run(routines.nrm2, this.#one(n, x, incX, false)) as Promise<number>;
  }

  asum(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards(routines.asum, n, x, incX);
  }

  iamax(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards(routines.iamax, n, x, incX);
  }

  iamin(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards(routines.iamin, n, x, incX);
  }

  imax(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards(routines.imax, n, x, incX);
  }

  imin(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards(routines.imin, n, x, incX);
  }

  /** Like `asum`, it adds real and imaginary parts together. */
  sum(n: number, x: BufferView<T>, incX: number): Promise<number> {
    return this.#forwards<number | Complex>(routines.sum, n, x, incX).then((sum) =>
      typeof sum === 'number' ? sum : sum.re + sum.im,
    );
  }

  axpyBatched(
    n: number,
    alphas: BatchScalar<T>,
    x: BufferView<T>,
    xOffsets: readonly number[],
    incX: number,
    y: BufferView<T>,
    yOffsets: readonly number[],
    incY: number,
  ): void {
    this.run(routines.axpyBatched, {
      ...this.#pair(n, x, incX, y, incY),
      alpha: alphas,
      offsets: { x: xOffsets, y: yOffsets },
    });
  }

  /** As in Netlib, a negative `n` counts as 0. */
  #one(n: number, x: BufferView<T>, incX: number, ignored: boolean): OneVector {
    if (!Number.isSafeInteger(n)) checkInteger(`${this.call.routine}: n`, n);
    return { x: this.vector('x', x, ignored ? 0 : Math.max(n, 0), incX) };
  }

  #pair(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): TwoVectors {
    return { x: this.#one(n, x, incX, false).x, y: this.vector('y', y, Math.max(n, 0), incY) };
  }

  /** As in Netlib, an increment of 0 makes every step work on one element. */
  #updated(n: number, x: BufferView<T>, incX: number, y: BufferView<T>, incY: number): TwoVectors & InOrder {
    const pair = this.#pair(n, x, incX, y, incY);
    return incX === 0 || incY === 0 ? { ...pair, inOrder: true } : pair;
  }

  /** As in Netlib, these give 0 unless the increment is positive. */
  #forwards<Result = number>(
    routine: Routine<OneVector>,
    n: number,
    x: BufferView<T>,
    incX: number,
  ): Promise<Result> {
    return this.run(routine, this.#one(n, x, incX, incX <= 0)) as Promise<Result>;
  }
}
