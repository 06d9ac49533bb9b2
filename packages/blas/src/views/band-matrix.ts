import type { BufferView, Dtype } from '@warpline/core';
import { checkChoice, checkCount, namesOf } from '@warpline/kit';
import { checkBuffer, checkNames, checkSpan } from '../checks.js';
import { LAYOUTS, otherLayout, type Layout, type ViewNames } from './matrix.js';

/** The shape of a matrix in CBLAS's band storage. */
export interface BandMatrixOptions {
  readonly rows: number;
  readonly cols: number;
  /** The number of diagonals below the main one. */
  readonly kl: number;
  /** The number of diagonals above the main one. */
  readonly ku: number;
  /** `row-major` by default. */
  readonly layout?: Layout;
  /** `kl + ku + 1` by default. */
  readonly ld?: number;
}

const OPTIONS = namesOf<BandMatrixOptions>({
  rows: true,
  cols: true,
  kl: true,
  ku: true,
  layout: true,
  ld: true,
});

/**
 * A view of CBLAS's band storage. Entry `(i, j)` is `buffer[i * ld + kl + j - i]` when row-major, and
 * `buffer[j * ld + ku + i - j]` when column-major.
 */
export class BandMatrix<D extends Dtype = Dtype> {
  readonly buffer: BufferView<D>;
  readonly rows: number;
  readonly cols: number;
  readonly kl: number;
  readonly ku: number;
  readonly layout: Layout;
  readonly ld: number;
  /** Whether the elements read as their complex conjugates. */
  readonly conjugate: boolean;

  /** @internal */
  constructor(buffer: BufferView<D>, options: Required<BandMatrixOptions>, conjugate: boolean) {
    this.buffer = buffer;
    this.rows = options.rows;
    this.cols = options.cols;
    this.kl = options.kl;
    this.ku = options.ku;
    this.layout = options.layout;
    this.ld = options.ld;
    this.conjugate = conjugate;
  }

  /** The transpose. */
  get T(): BandMatrix<D> {
    const { rows, cols, kl, ku, layout, ld } = this;
    const options = { rows: cols, cols: rows, kl: ku, ku: kl, layout: otherLayout(layout), ld };
    return new BandMatrix(this.buffer, options, this.conjugate);
  }

  /** The conjugate transpose. */
  get H(): BandMatrix<D> {
    return new BandMatrix(this.buffer, this.T, !this.conjugate);
  }
}

/** The number of elements up to the last that the band holds. */
export function bandSpanOf(view: BandMatrix): number {
  const { rows, cols, kl, ku, ld } = view.layout === 'row-major' ? view : view.T;
  if (rows === 0 || cols === 0) return 0;
  const row = Math.min(rows, cols + kl) - 1;
  return row * ld + kl + Math.min(ku, cols - 1 - row) + 1;
}

export function namedBandMatrix<T extends Dtype>(
  names: ViewNames,
  buffer: BufferView<T>,
  options: Required<BandMatrixOptions>,
): BandMatrix<T> {
  const { rows, cols, kl, ku, ld } = options;
  checkBuffer(names.buffer, buffer);
  checkCount(names.step, ld, kl + ku + 1);
  const view = new BandMatrix(buffer, options, false);
  checkSpan(
    names.buffer,
    buffer,
    bandSpanOf(view),
    () => `a ${rows}×${cols} band matrix with leading dimension ${ld}`,
  );
  return view;
}

/** Views a buffer as a band matrix. For a symmetric or triangular one, the side that is not stored has 0 diagonals. */
export function bandMatrix<T extends Dtype>(
  buffer: BufferView<T>,
  options: BandMatrixOptions,
): BandMatrix<T> {
  checkNames('bandMatrix', options, OPTIONS);
  const { rows, cols, kl, ku, layout = 'row-major', ld = kl + ku + 1 } = options ?? {};
  for (const [name, count] of Object.entries({ rows, cols, kl, ku }))
    checkCount(`bandMatrix: ${name}`, count);
  checkChoice('bandMatrix: layout', layout, LAYOUTS);
  return namedBandMatrix({ buffer: 'bandMatrix: buffer', step: 'bandMatrix: ld' }, buffer, {
    rows,
    cols,
    kl,
    ku,
    layout,
    ld,
  });
}
