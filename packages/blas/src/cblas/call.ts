/** Turns CBLAS's positional arguments into views, with errors that use CBLAS's names. */
import type { BufferView } from '@warpline/core';
import { checkChoice, checkCount } from '@warpline/kit';
import type { Call, Routine } from '../call.js';
import { UPLOS } from '../operands/matrix-operands.js';
import type { Uplo } from '../operands/stored-matrix.js';
import { namedBandMatrix, type BandMatrix } from '../views/band-matrix.js';
import {
  LAYOUTS,
  namedMatrix,
  type Layout,
  type Matrix,
  type MatrixOptions,
  type ViewNames,
} from '../views/matrix.js';
import { namedPackedMatrix, type PackedMatrix } from '../views/packed-matrix.js';
import type { BlasDtype } from '../dtypes.js';
import { namedVector, type Vector } from '../views/vector.js';

/** How a routine with a CBLAS name takes a matrix. */
export type Transpose = 'no-transpose' | 'transpose' | 'conjugate-transpose';

const TRANSPOSES: readonly Transpose[] = ['no-transpose', 'transpose', 'conjugate-transpose'];

/** The subclasses' public methods are the routines, without their prefixes. Each call has an instance of its own. */
export class CblasCall {
  /** @internal */
  protected readonly call: Call;
  #layout: Layout = 'row-major';

  /** @internal */
  constructor(call: Call) {
    this.call = call;
  }

  /** @internal Checks what every view needs, so it comes first. */
  protected begin(sizes: Readonly<Record<string, number>>, layout: Layout): void {
    this.choice('layout', layout, LAYOUTS);
    for (const name in sizes) checkCount(`${this.call.routine}: ${name}`, sizes[name]!);
    this.#layout = layout;
  }

  /** @internal */
  protected choice<Choice extends string>(name: string, value: Choice, choices: readonly Choice[]): Choice {
    checkChoice(`${this.call.routine}: ${name}`, value, choices);
    return value;
  }

  /** @internal */
  protected run<Arguments, Result>(routine: Routine<Arguments, Result>, args: NoInfer<Arguments>): Result {
    return routine.run(this.call, args);
  }

  /** @internal */
  protected vector(
    name: string,
    buffer: BufferView<BlasDtype>,
    length: number,
    increment: number,
  ): Vector<BlasDtype> {
    return namedVector(this.#names(name, `inc${name.toUpperCase()}`), buffer, length, increment);
  }

  /** @internal */
  protected matrix(
    name: string,
    buffer: BufferView<BlasDtype>,
    rows: number,
    cols: number,
    ld: number,
    batch?: MatrixOptions['batch'],
  ): Matrix<BlasDtype> {
    return namedMatrix(this.#names(name, `ld${name}`), buffer, {
      rows,
      cols,
      layout: this.#layout,
      ld,
      batch,
    });
  }

  /** @internal The matrix that is `rows` by `cols` once the argument `trans` is applied. */
  protected operand(
    trans: Readonly<Record<string, Transpose>>,
    name: string,
    buffer: BufferView<BlasDtype>,
    rows: number,
    cols: number,
    ld: number,
    batch?: MatrixOptions['batch'],
  ): Matrix<BlasDtype> {
    const stored: [number, number] = Object.values(trans)[0] === 'no-transpose' ? [rows, cols] : [cols, rows];
    const apply = this.transposition(trans);
    return apply(this.matrix(name, buffer, ...stored, ld, batch));
  }

  /** @internal */
  protected band(
    buffer: BufferView<BlasDtype>,
    rows: number,
    cols: number,
    kl: number,
    ku: number,
    ld: number,
  ): BandMatrix<BlasDtype> {
    return namedBandMatrix(this.#names('a', 'lda'), buffer, { rows, cols, kl, ku, layout: this.#layout, ld });
  }

  /** @internal */
  protected halfBand(
    uplo: Uplo,
    buffer: BufferView<BlasDtype>,
    n: number,
    k: number,
    ld: number,
  ): BandMatrix<BlasDtype> {
    const upper = this.choice('uplo', uplo, UPLOS) === 'upper';
    return this.band(buffer, n, n, upper ? 0 : k, upper ? k : 0, ld);
  }

  /** @internal */
  protected packed(uplo: Uplo, buffer: BufferView<BlasDtype>, n: number): PackedMatrix<BlasDtype> {
    return namedPackedMatrix(`${this.call.routine}: ap`, buffer, {
      n,
      uplo: this.choice('uplo', uplo, UPLOS),
      layout: this.#layout,
    });
  }

  /** @internal Checks a transpose argument, given under its name. */
  protected transposition(
    trans: Readonly<Record<string, Transpose>>,
  ): <View extends { T: View; H: View }>(view: View) => View {
    const [name, value] = Object.entries(trans)[0]!;
    this.choice(name, value, TRANSPOSES);
    return (view) => (value === 'no-transpose' ? view : value === 'transpose' ? view.T : view.H);
  }

  /** @internal A triangular operand. CBLAS's `uplo` describes it before it is transposed. */
  protected triangular<View extends { T: View; H: View }>(
    a: View,
    uplo: Uplo,
    transA: Transpose,
  ): { a: View; uplo: Uplo } {
    const upper = this.choice('uplo', uplo, UPLOS) === 'upper';
    return {
      a: this.transposition({ transA })(a),
      uplo: upper === (transA === 'no-transpose') ? 'upper' : 'lower',
    };
  }

  #names(buffer: string, step: string): ViewNames {
    return { buffer: `${this.call.routine}: ${buffer}`, step: `${this.call.routine}: ${step}` };
  }
}
