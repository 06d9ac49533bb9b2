/** The kinds of linear system, each as a factorisation and the triangles that are then solved with. */
import type { Diag, Uplo } from '@warpline/blas';
import type { Part } from '../frame/parts.js';
import type { Members } from '../frame/views.js';

export interface Triangle {
  readonly uplo: Uplo;
  readonly diag: Diag;
  /** Whether it is of the matrix's conjugate transpose. */
  readonly adjoint?: boolean;
}

export interface Method {
  /** What is read of the matrix. */
  readonly part: Part;
  /** Absent if the matrix holds its factors already. It is then not scaled either. */
  readonly factor?: 'lu' | 'cholesky';
  readonly triangles: readonly Triangle[];
}

const OF_LU: readonly Triangle[] = [
  { uplo: 'lower', diag: 'unit' },
  { uplo: 'upper', diag: 'non-unit' },
];
const OF_CHOLESKY: readonly Triangle[] = [
  { uplo: 'lower', diag: 'non-unit' },
  { uplo: 'upper', diag: 'non-unit', adjoint: true },
];

export const BY_LU: Method = { part: 'all', factor: 'lu', triangles: OF_LU };
export const BY_CHOLESKY: Method = { part: 'lower', factor: 'cholesky', triangles: OF_CHOLESKY };
export const FROM_LU: Method = { part: 'all', triangles: OF_LU };
export const FROM_CHOLESKY: Method = { part: 'lower', triangles: OF_CHOLESKY };

export function fromTriangle(uplo: Uplo, diag: Diag): Method {
  return { part: diag === 'unit' ? `unit-${uplo}` : uplo, triangles: [{ uplo, diag }] };
}

export const dividesByDiagonal = ({ triangles }: Method): boolean =>
  triangles.some(({ diag }) => diag !== 'unit');

/** Each has a member for each of the task's. */
export interface System {
  readonly method: Method;
  readonly a: Members;
  /** The swaps of a factor that is given, as a column. */
  readonly pivots?: Members | undefined;
  /** By default the identity. */
  readonly b?: Members | undefined;
  readonly x: Members;
}
