import type { BufferView, Dtype } from '@warpline/core';
import { checkChoice, checkCount, namesOf } from '@warpline/kit';
import { checkBuffer, checkNames, checkSpan } from '../checks.js';
import type { Uplo } from '../operands/stored-matrix.js';
import { LAYOUTS, otherLayout, type Layout } from './matrix.js';

/** The shape of a triangle in CBLAS's packed storage. */
export interface PackedMatrixOptions {
  /** The number of rows, and of columns. */
  readonly n: number;
  /** The triangle that is stored. */
  readonly uplo: Uplo;
  /** `row-major` by default. */
  readonly layout?: Layout;
}

const OPTIONS = namesOf<PackedMatrixOptions>({ n: true, uplo: true, layout: true });

/** A view of CBLAS's packed storage: one triangle, row after row or column after column, with no gaps. */
export class PackedMatrix<D extends Dtype = Dtype> {
  readonly buffer: BufferView<D>;
  readonly n: number;
  readonly uplo: Uplo;
  readonly layout: Layout;
  /** Whether the elements read as their complex conjugates. */
  readonly conjugate: boolean;

  /** @internal */
  constructor(buffer: BufferView<D>, options: Required<PackedMatrixOptions>, conjugate: boolean) {
    this.buffer = buffer;
    this.n = options.n;
    this.uplo = options.uplo;
    this.layout = options.layout;
    this.conjugate = conjugate;
  }

  /** The transpose, whose other triangle is stored. */
  get T(): PackedMatrix<D> {
    const uplo = this.uplo === 'upper' ? 'lower' : 'upper';
    return new PackedMatrix(
      this.buffer,
      { n: this.n, uplo, layout: otherLayout(this.layout) },
      this.conjugate,
    );
  }

  /** The conjugate transpose. */
  get H(): PackedMatrix<D> {
    return new PackedMatrix(this.buffer, this.T, !this.conjugate);
  }
}

export function namedPackedMatrix<T extends Dtype>(
  subject: string,
  buffer: BufferView<T>,
  options: Required<PackedMatrixOptions>,
): PackedMatrix<T> {
  const { n } = options;
  checkBuffer(subject, buffer);
  checkSpan(subject, buffer, (n * (n + 1)) / 2, () => `a packed ${n}×${n} matrix`);
  return new PackedMatrix(buffer, options, false);
}

/** Views a buffer as a packed symmetric, Hermitian or triangular matrix. */
export function packedMatrix<T extends Dtype>(
  buffer: BufferView<T>,
  options: PackedMatrixOptions,
): PackedMatrix<T> {
  const { n, uplo, layout = 'row-major' } = options ?? {};
  checkNames('packedMatrix', options, OPTIONS);
  checkCount('packedMatrix: n', n);
  checkChoice('packedMatrix: uplo', uplo, ['upper', 'lower']);
  checkChoice('packedMatrix: layout', layout, LAYOUTS);
  return namedPackedMatrix('packedMatrix: buffer', buffer, { n, uplo, layout });
}
