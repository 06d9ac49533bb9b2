/** Products of Householder reflections, which GEMM applies a block at a time as I - V T Vᴴ. */
import { parametersFor, template } from '@warpline/kit';
import { QR } from '../factor-parameters.js';
import { kernelCode } from '../frame/kernel-code.js';
import type { Task } from '../frame/task.js';
import { setIdentity } from '../frame/transfer.js';
import {
  countIn,
  matrixArguments,
  matrixParameters,
  part,
  recut,
  roundUp,
  type Matrices,
  type Members,
} from '../frame/views.js';
import { substitute } from '../solve/substitute.js';

export type Sense = 'plain' | 'adjoint';

/** A square unitary matrix for each member, which is never formed unless that is asked for. */
export interface Unitary {
  /** Multiplies working matrices by it from the left, in place. */
  apply(c: Matrices, sense?: Sense): void;
  /** New working matrices with its first columns. */
  form(cols: number): Matrices;
}

/** With D the diagonal matrix of the taus and G = VᴴV, T solves (I + D·triu(G, 1))·T = D. This sets up both sides. */
const systemKernel = template<null>(
  'block_reflector_system',
  (precision) => `${kernelCode(precision)}
  kernel void block_reflector_system(${['g', 't', 'taus'].map(matrixParameters).join(', ')}, uint first) {
    uint i = get_global_id(0), j = get_global_id(1), member = get_global_id(2);
    value tau = AT(taus, member, first + i, 0);
    AT(g, member, i, j) = multiply(tau, AT(g, member, i, j));
    AT(t, member, i, j) = i == j ? tau : from_real(0);
  }`,
);

/** The rows in one of a CPU's sums, for each reflector. */
const ROWS_PER_COLUMN = 3;

/** H₀·H₁·…, where each H is I - tau v vᴴ. */
export class Reflectors implements Unitary {
  /** A column for each, with zeros above a unit diagonal. */
  readonly v: Matrices;
  /** One column. */
  readonly tau: Members;
  readonly blockSize: number;
  readonly #task: Task;
  /** Each block's T, side by side. It is found when it is first needed. */
  readonly #triangles: Matrices;
  readonly #found = new Set<number>();

  constructor(task: Task, v: Matrices, tau: Members, blockSize = parametersFor(task, QR, v.rows).blockSize) {
    this.v = v;
    this.tau = tau;
    this.blockSize = blockSize;
    this.#task = task;
    this.#triangles = task.matrices(Math.min(this.blockSize, v.cols), v.cols, countIn(v));
  }

  apply(c: Matrices, sense: Sense = 'plain'): void {
    this.#findAllTriangles();
    for (const first of this.#blocks(sense))
      this.applyBlock(first, part(c, first, 0, c.rows - first, c.cols), sense);
  }

  form(cols: number): Matrices {
    const q = this.#task.matrices(this.v.rows, cols, countIn(this.v));
    setIdentity(this.#task, q);
    // A block meets only zeros in the columns to its left.
    for (const first of this.#blocks('plain'))
      if (first < cols) this.applyBlock(first, part(q, first, first, q.rows - first, cols - first), 'plain');
    return q;
  }

  /** Applies the block that begins with reflector `first`, to rows that begin there too. */
  applyBlock(first: number, c: Matrices, sense: Sense): void {
    if (c.cols === 0) return;
    const task = this.#task;
    const v = part(this.v, first, first, c.rows, Math.min(this.blockSize, this.v.cols - first));
    const t = this.#triangleOf(first, v);
    task.borrowing(() => {
      const [products, weights] = [0, 1].map(() => task.matrices(v.cols, c.cols, countIn(c))) as [
        Matrices,
        Matrices,
      ];
      this.#project(v, c, products);
      task.blas.gemm({ a: sense === 'adjoint' ? t.H : t, b: products, c: weights });
      task.blas.gemm({ alpha: -1, a: v, b: weights, beta: 1, c });
    });
  }

  /**
   * Sets `into` to vᴴ·c. A CPU's GEMM adds in one chain, whose error grows with the rows. That of a block which meets
   * later columns must stay under the default tolerance of a rank, which grows with the columns alone.
   */
  #project(v: Matrices, c: Matrices, into: Matrices): void {
    const { info, blas } = this.#task;
    const isCut = info.kind === 'cpu' && this.v.cols > this.blockSize;
    const depth = isCut ? roundUp(ROWS_PER_COLUMN * this.v.cols, 64) : v.rows;
    for (let first = 0; first < v.rows; first += depth) {
      const rowsOf = (x: Matrices): Matrices => part(x, first, 0, Math.min(depth, v.rows - first), x.cols);
      blas.gemm({ a: rowsOf(v).H, b: rowsOf(c), beta: first > 0 ? 1 : 0, c: into });
    }
  }

  #blocks(sense: Sense): number[] {
    const length = Math.ceil(this.v.cols / this.blockSize);
    const firsts = Array.from({ length }, (_, index) => index * this.blockSize);
    return sense === 'adjoint' ? firsts : firsts.reverse();
  }

  #triangleOf(first: number, v: Matrices): Matrices {
    const t = part(this.#triangles, 0, first, v.cols, v.cols);
    if (!this.#found.has(first)) this.#findTriangles(v, this.tau, first, t);
    this.#found.add(first);
    return t;
  }

  /** The whole blocks of one matrix's finished reflectors are a batch. */
  #findAllTriangles(): void {
    const { v, tau, blockSize } = this;
    const count = Math.floor(v.cols / blockSize);
    if (this.#found.size > 0 || countIn(v) > 1 || count < 2) return;
    const blocksOf = (a: Matrices): Matrices =>
      recut(a, 0, a.rows, blockSize, { count, stride: blockSize * a.colStride });
    const taus = { ...tau, batch: { count, stride: blockSize * tau.rowStride } };
    this.#findTriangles(blocksOf(v), taus, 0, blocksOf(this.#triangles));
    for (let block = 0; block < count; block++) this.#found.add(block * blockSize);
  }

  #findTriangles(v: Matrices, tau: Members, first: number, t: Matrices): void {
    const [task, size, count] = [this.#task, v.cols, countIn(v)];
    task.borrowing(() => {
      const g = task.matrices(size, size, count);
      this.#project(v, v, g);
      const args = [...[g, t, tau].flatMap(matrixArguments), first];
      task.executor.launch(systemKernel(task.precision, null), { global: [size, size, count] }, args);
      substitute(task, g, 'upper', 'unit', t);
    });
  }
}
