import type { BufferView } from '@warpline/core';
import type { Diag } from '../operands/matrix-operands.js';
import type { RealScalar, Scalar } from '../operands/scalar.js';
import type { Uplo } from '../operands/stored-matrix.js';
import type { BlasDtype } from '../dtypes.js';
import * as routines from '../routines/index.js';
import type { Layout } from '../views/matrix.js';
import type { Vector } from '../views/vector.js';
import { CblasCall, type Transpose } from './call.js';

/** A real routine and its Hermitian twin share a method, as do `ger` and `geru`. */
export class Level2<T extends BlasDtype> extends CblasCall {
  gemv(
    layout: Layout,
    transA: Transpose,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
    beta: Scalar<T>,
    y: BufferView<T>,
    incY: number,
  ): void {
    this.begin({ m, n }, layout);
    const view = this.transposed('transA', transA, this.matrix('a', a, m, n, lda));
    this.run(routines.gemv, {
      a: view,
      x: this.vector('x', x, view.cols, incX),
      y: this.vector('y', y, view.rows, incY),
      alpha,
      beta,
    });
  }

  gbmv(
    layout: Layout,
    transA: Transpose,
    m: number,
    n: number,
    kl: number,
    ku: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
    beta: Scalar<T>,
    y: BufferView<T>,
    incY: number,
  ): void {
    this.begin({ m, n, kl, ku }, layout);
    const view = this.transposed('transA', transA, this.band(a, m, n, kl, ku, lda));
    this.run(routines.gbmv, {
      a: view,
      x: this.vector('x', x, view.cols, incX),
      y: this.vector('y', y, view.rows, incY),
      alpha,
      beta,
    });
  }

  symv(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
    beta: Scalar<T>,
    y: BufferView<T>,
    incY: number,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.hemv : routines.symv, {
      a: this.matrix('a', a, n, n, lda),
      x: this.vector('x', x, n, incX),
      y: this.vector('y', y, n, incY),
      uplo,
      alpha,
      beta,
    });
  }

  sbmv(
    layout: Layout,
    uplo: Uplo,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
    beta: Scalar<T>,
    y: BufferView<T>,
    incY: number,
  ): void {
    this.begin({ n, k }, layout);
    this.run(this.call.precision.complex ? routines.hbmv : routines.sbmv, {
      a: this.halfBand(uplo, a, n, k, lda),
      x: this.vector('x', x, n, incX),
      y: this.vector('y', y, n, incY),
      uplo,
      alpha,
      beta,
    });
  }

  spmv(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: Scalar<T>,
    ap: BufferView<T>,
    x: BufferView<T>,
    incX: number,
    beta: Scalar<T>,
    y: BufferView<T>,
    incY: number,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.hpmv : routines.spmv, {
      a: this.packed(uplo, ap, n),
      x: this.vector('x', x, n, incX),
      y: this.vector('y', y, n, incY),
      uplo,
      alpha,
      beta,
    });
  }

  trmv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n }, layout);
    const triangle = this.triangular(this.matrix('a', a, n, n, lda), uplo, transA);
    this.run(routines.trmv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  tbmv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    k: number,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n, k }, layout);
    const triangle = this.triangular(this.halfBand(uplo, a, n, k, lda), uplo, transA);
    this.run(routines.tbmv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  tpmv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    ap: BufferView<T>,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n }, layout);
    const triangle = this.triangular(this.packed(uplo, ap, n), uplo, transA);
    this.run(routines.tpmv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  trsv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n }, layout);
    const triangle = this.triangular(this.matrix('a', a, n, n, lda), uplo, transA);
    this.run(routines.trsv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  tbsv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    k: number,
    a: BufferView<T>,
    lda: number,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n, k }, layout);
    const triangle = this.triangular(this.halfBand(uplo, a, n, k, lda), uplo, transA);
    this.run(routines.tbsv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  tpsv(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    n: number,
    ap: BufferView<T>,
    x: BufferView<T>,
    incX: number,
  ): void {
    this.begin({ n }, layout);
    const triangle = this.triangular(this.packed(uplo, ap, n), uplo, transA);
    this.run(routines.tpsv, { ...triangle, diag, x: this.vector('x', x, n, incX) });
  }

  ger(
    layout: Layout,
    m: number,
    n: number,
    alpha: Scalar<T>,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    a: BufferView<T>,
    lda: number,
  ): void {
    this.begin({ m, n }, layout);
    this.run(routines.ger, {
      x: this.vector('x', x, m, incX),
      y: this.vector('y', y, n, incY),
      a: this.matrix('a', a, m, n, lda),
      alpha,
    });
  }

  gerc(
    layout: Layout,
    m: number,
    n: number,
    alpha: Scalar<T>,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    a: BufferView<T>,
    lda: number,
  ): void {
    this.begin({ m, n }, layout);
    this.run(routines.gerc, {
      x: this.vector('x', x, m, incX),
      y: this.vector('y', y, n, incY),
      a: this.matrix('a', a, m, n, lda),
      alpha,
    });
  }

  syr(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: RealScalar<T>,
    x: BufferView<T>,
    incX: number,
    a: BufferView<T>,
    lda: number,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.her : routines.syr, {
      x: this.vector('x', x, n, incX),
      a: this.matrix('a', a, n, n, lda),
      uplo,
      alpha,
    });
  }

  syr2(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: Scalar<T>,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    a: BufferView<T>,
    lda: number,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.her2 : routines.syr2, {
      x: this.vector('x', x, n, incX),
      y: this.vector('y', y, n, incY),
      a: this.matrix('a', a, n, n, lda),
      uplo,
      alpha,
    });
  }

  spr(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: RealScalar<T>,
    x: BufferView<T>,
    incX: number,
    ap: BufferView<T>,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.hpr : routines.spr, {
      x: this.vector('x', x, n, incX),
      a: this.packed(uplo, ap, n),
      uplo,
      alpha,
    });
  }

  spr2(
    layout: Layout,
    uplo: Uplo,
    n: number,
    alpha: Scalar<T>,
    x: BufferView<T>,
    incX: number,
    y: BufferView<T>,
    incY: number,
    ap: BufferView<T>,
  ): void {
    this.begin({ n }, layout);
    this.run(this.call.precision.complex ? routines.hpr2 : routines.spr2, {
      x: this.vector('x', x, n, incX),
      y: this.vector('y', y, n, incY),
      a: this.packed(uplo, ap, n),
      uplo,
      alpha,
    });
  }

  /** @internal Unlike level 1, this level refuses an increment of 0 in inputs too. */
  protected override vector(
    name: string,
    buffer: BufferView<BlasDtype>,
    length: number,
    increment: number,
  ): Vector<BlasDtype> {
    if (increment === 0) throw this.call.invalid(`inc${name.toUpperCase()} must not be 0.`);
    return super.vector(name, buffer, length, increment);
  }
}
