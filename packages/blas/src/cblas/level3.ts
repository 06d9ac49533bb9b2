import type { BufferView } from '@warpline/core';
import type { Diag, Side } from '../operands/matrix-operands.js';
import type { RealScalar, Scalar } from '../operands/scalar.js';
import type { Uplo } from '../operands/stored-matrix.js';
import type { BlasDtype } from '../dtypes.js';
import type { BatchScalar } from '../routines/batched.js';
import * as routines from '../routines/index.js';
import type { Layout, Matrix, MatrixOptions } from '../views/matrix.js';
import { CblasCall, type Transpose } from './call.js';

export class Level3<T extends BlasDtype> extends CblasCall {
  /** `c = alpha * op(a) * op(b) + beta * c`, where `op(a)` is m×k and `op(b)` is k×n. */
  gemm(
    layout: Layout,
    transA: Transpose,
    transB: Transpose,
    m: number,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ m, n, k }, layout);
    this.run(routines.gemm, {
      a: this.operand('transA', transA, 'a', a, m, k, lda),
      b: this.operand('transB', transB, 'b', b, k, n, ldb),
      c: this.matrix('c', c, m, n, ldc),
      alpha,
      beta,
    });
  }

  gemmt(
    layout: Layout,
    uplo: Uplo,
    transA: Transpose,
    transB: Transpose,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ n, k }, layout);
    this.run(routines.gemmt, {
      a: this.operand('transA', transA, 'a', a, n, k, lda),
      b: this.operand('transB', transB, 'b', b, k, n, ldb),
      c: this.matrix('c', c, n, n, ldc),
      uplo,
      alpha,
      beta,
    });
  }

  gemmStridedBatched(
    layout: Layout,
    transA: Transpose,
    transB: Transpose,
    m: number,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    strideA: number,
    b: BufferView<T>,
    ldb: number,
    strideB: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
    strideC: number,
    batchCount: number,
  ): void {
    this.begin({ m, n, k, strideA, strideB, strideC, batchCount }, layout);
    const every = (stride: number): MatrixOptions['batch'] => ({ count: batchCount, stride });
    this.run(routines.gemm, {
      a: this.operand('transA', transA, 'a', a, m, k, lda, every(strideA)),
      b: this.operand('transB', transB, 'b', b, k, n, ldb, every(strideB)),
      c: this.matrix('c', c, m, n, ldc, every(strideC)),
      alpha,
      beta,
    });
  }

  gemmBatched(
    layout: Layout,
    transA: Transpose,
    transB: Transpose,
    m: number,
    n: number,
    k: number,
    alphas: BatchScalar<T>,
    a: BufferView<T>,
    aOffsets: readonly number[],
    lda: number,
    b: BufferView<T>,
    bOffsets: readonly number[],
    ldb: number,
    betas: BatchScalar<T>,
    c: BufferView<T>,
    cOffsets: readonly number[],
    ldc: number,
  ): void {
    this.begin({ m, n, k }, layout);
    this.run(routines.gemmBatched, {
      a: this.operand('transA', transA, 'a', a, m, k, lda),
      b: this.operand('transB', transB, 'b', b, k, n, ldb),
      c: this.matrix('c', c, m, n, ldc),
      alpha: alphas,
      beta: betas,
      offsets: { a: aOffsets, b: bOffsets, c: cOffsets },
    });
  }

  symm(
    layout: Layout,
    side: Side,
    uplo: Uplo,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ m, n }, layout);
    this.run(routines.symm, {
      a: this.#beside(side, m, n, a, lda),
      b: this.matrix('b', b, m, n, ldb),
      c: this.matrix('c', c, m, n, ldc),
      side,
      uplo,
      alpha,
      beta,
    });
  }

  hemm(
    layout: Layout,
    side: Side,
    uplo: Uplo,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ m, n }, layout);
    this.run(routines.hemm, {
      a: this.#beside(side, m, n, a, lda),
      b: this.matrix('b', b, m, n, ldb),
      c: this.matrix('c', c, m, n, ldc),
      side,
      uplo,
      alpha,
      beta,
    });
  }

  syrk(
    layout: Layout,
    uplo: Uplo,
    trans: Transpose,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ n, k }, layout);
    this.#checkUpdate(trans, 'transpose');
    this.run(routines.syrk, {
      a: this.operand('trans', trans, 'a', a, n, k, lda),
      c: this.matrix('c', c, n, n, ldc),
      uplo,
      alpha,
      beta,
    });
  }

  syr2k(
    layout: Layout,
    uplo: Uplo,
    trans: Transpose,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: Scalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ n, k }, layout);
    this.#checkUpdate(trans, 'transpose');
    this.run(routines.syr2k, {
      a: this.operand('trans', trans, 'a', a, n, k, lda),
      b: this.operand('trans', trans, 'b', b, n, k, ldb),
      c: this.matrix('c', c, n, n, ldc),
      uplo,
      alpha,
      beta,
    });
  }

  herk(
    layout: Layout,
    uplo: Uplo,
    trans: Transpose,
    n: number,
    k: number,
    alpha: RealScalar<T>,
    a: BufferView<T>,
    lda: number,
    beta: RealScalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ n, k }, layout);
    this.#checkUpdate(trans, 'conjugate-transpose');
    this.run(routines.herk, {
      a: this.operand('trans', trans, 'a', a, n, k, lda),
      c: this.matrix('c', c, n, n, ldc),
      uplo,
      alpha,
      beta,
    });
  }

  her2k(
    layout: Layout,
    uplo: Uplo,
    trans: Transpose,
    n: number,
    k: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
    beta: RealScalar<T>,
    c: BufferView<T>,
    ldc: number,
  ): void {
    this.begin({ n, k }, layout);
    this.#checkUpdate(trans, 'conjugate-transpose');
    this.run(routines.her2k, {
      a: this.operand('trans', trans, 'a', a, n, k, lda),
      b: this.operand('trans', trans, 'b', b, n, k, ldb),
      c: this.matrix('c', c, n, n, ldc),
      uplo,
      alpha,
      beta,
    });
  }

  trmm(
    layout: Layout,
    side: Side,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
  ): void {
    this.begin({ m, n }, layout);
    const triangle = this.triangular(this.#beside(side, m, n, a, lda), uplo, transA);
    this.run(routines.trmm, { ...triangle, b: this.matrix('b', b, m, n, ldb), side, diag, alpha });
  }

  trsm(
    layout: Layout,
    side: Side,
    uplo: Uplo,
    transA: Transpose,
    diag: Diag,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
  ): void {
    this.begin({ m, n }, layout);
    const triangle = this.triangular(this.#beside(side, m, n, a, lda), uplo, transA);
    this.run(routines.trsm, { ...triangle, b: this.matrix('b', b, m, n, ldb), side, diag, alpha });
  }

  /** `b = alpha * op(a)`, where `a` is m×n. */
  omatcopy(
    layout: Layout,
    transA: Transpose,
    m: number,
    n: number,
    alpha: Scalar<T>,
    a: BufferView<T>,
    lda: number,
    b: BufferView<T>,
    ldb: number,
  ): void {
    this.begin({ m, n }, layout);
    const view = this.transposed('transA', transA, this.matrix('a', a, m, n, lda));
    this.run(routines.omatcopy, { a: view, b: this.matrix('b', b, view.rows, view.cols, ldb), alpha });
  }

  /** The square matrix that stands beside an m×n one. */
  #beside(side: Side, m: number, n: number, a: BufferView<T>, lda: number): Matrix<BlasDtype> {
    const size = this.choice('side', side, ['left', 'right']) === 'left' ? m : n;
    return this.matrix('a', a, size, size, lda);
  }

  /** A complex rank update takes only the transpose that keeps its symmetry. */
  #checkUpdate(trans: Transpose, allowed: Transpose): void {
    if (this.call.precision.complex) this.choice('trans', trans, ['no-transpose', allowed]);
  }
}
