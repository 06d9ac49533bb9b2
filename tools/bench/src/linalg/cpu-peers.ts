/** The peers on a CPU, for one matrix in f64. Each takes part in the methods that it has. */
import type { Array as JaxArray } from '@jax-js/jax';
import { ifAvailable } from '../peers/availability.js';
import { provideWorkers } from '../peers/browser-globals.js';
import { hardwareName } from '../peers/hardware-name.js';
import { loadNumpy, type NumpyArray } from '../peers/numpy-ts.js';
import { openOpenblas } from '../peers/openblas.js';
import { isDirect, type Contender, type Method, type Problem } from './problem.js';

type Diagonal = Contender['diagonal'];

/** Factors the matrix, and gives what then reads the diagonal. */
type Methods = Partial<Record<Method, () => Diagonal | Promise<Diagonal>>>;

function contenderOf(name: string, factor: Methods[Method]): Contender | undefined {
  let diagonal: Diagonal;
  return (
    factor && {
      name,
      device: hardwareName(),
      async run(repetitions) {
        for (let turn = 0; turn < repetitions; turn++) diagonal = await factor();
      },
      diagonal: () => diagonal(),
      dispose() {},
    }
  );
}

const diagonalOf = (n: number, data: ArrayLike<number>): number[] =>
  Array.from({ length: n }, (_, i) => data[i * (n + 1)]!);

/** The whole matrix, by rows. */
function rowsOf({ method, n, data }: Problem): Float64Array<ArrayBuffer> {
  const isSymmetric = method === 'cholesky' || method === 'eigh';
  return new Float64Array(n * n).map((_, at) => {
    const [row, col] = [Math.floor(at / n), at % n];
    return data[isSymmetric && col > row ? at : col * n + row]!;
  });
}

async function numpyTs(n: number, rows: Float64Array): Promise<Methods> {
  const { array, linalg } = await loadNumpy();
  const a = array(Array.from(rows)).reshape(n, n);
  const diagonal = (found: NumpyArray) => () => diagonalOf(n, found.data);
  const values = (found: NumpyArray) => () => found.data;
  return {
    cholesky: () => diagonal(linalg.cholesky(a)),
    // It has no LU of its own, but this is one.
    lu() {
      const { logabsdet } = linalg.slogdet(a);
      return () => Array<number>(n).fill(Math.exp(logabsdet / n));
    },
    qr: () => diagonal(linalg.qr(a).r),
    eigh: () => values(linalg.eigh(a).w),
    svd: () => values(linalg.svd(a, false).s),
  };
}

async function jaxJs(n: number, rows: Float64Array<ArrayBuffer>): Promise<Methods> {
  provideWorkers();
  // It asks whether data is one of these before it tries f64, and Node 20 has none.
  if (!('Float16Array' in globalThis)) Object.assign(globalThis, { Float16Array: class {} });
  const { init, lax, numpy } = await import('@jax-js/jax');
  await init('wasm');
  const a = numpy.array(rows, { shape: [n, n], device: 'wasm', dtype: numpy.float64 });
  const settle = async (found: readonly JaxArray[], which: number): Promise<Diagonal> => {
    const data = (await Promise.all(found.map((each) => each.data() as Promise<Float64Array>)))[which]!;
    return () => (data.length === n ? data : diagonalOf(n, data));
  };
  return {
    cholesky: () => settle([lax.linalg.cholesky(a.ref)], 0),
    lu: () => settle(lax.linalg.lu(a.ref), 0),
    eigh: () => settle(numpy.linalg.eigh(a.ref), 0),
    svd: () => settle(numpy.linalg.svd(a.ref), 1),
  };
}

async function mlMatrix(n: number, rows: Float64Array): Promise<Methods> {
  const { Matrix, CholeskyDecomposition, EVD, LU, QR, SVD } = await import('ml-matrix');
  const a = Matrix.from1DArray(n, n, rows);
  const later =
    <Found>(found: Found, read: (found: Found) => number[]): Diagonal =>
    () =>
      read(found);
  return {
    cholesky: () => later(new CholeskyDecomposition(a), (found) => found.lowerTriangularMatrix.diag()),
    lu: () => later(new LU(a), (found) => found.upperTriangularMatrix.diag()),
    qr() {
      const { upperTriangularMatrix: r, orthogonalMatrix: q } = new QR(a);
      return later({ q, r }, () => r.diag());
    },
    eigh: () => later(new EVD(a, { assumeSymmetric: true }), (found) => found.realEigenvalues),
    svd: () => later(new SVD(a), (found) => found.diagonal),
  };
}

function openblas({ n, data }: Problem, threads: number): Methods {
  const library = openOpenblas(threads);
  const [a, values, integers] = [new Float64Array(n * n), new Float64Array(n), new Int32Array(8 * n + 8)];
  const work = [new Float64Array(5 * n * n + 70 * n), 5 * n * n + 70 * n];
  const [u, vt] = [new Float64Array(n * n), new Float64Array(n * n)];
  /** Fortran takes everything by address, and then the length of each string. */
  const call = (routine: string, ...args: unknown[]): void => {
    const pointers = [...args, 0].map((arg) =>
      typeof arg === 'number' ? Int32Array.of(arg) : typeof arg === 'string' ? Buffer.from(arg) : arg,
    );
    const lengths = args.filter((arg) => typeof arg === 'string').map(() => 1);
    const types = [...pointers.map(() => 'void *'), ...lengths.map(() => 'size_t')];
    library.procedure(`${routine}_(${types.join(', ')})`)(...pointers, ...lengths);
  };
  const onCopy = (factor: () => void, diagonal: Diagonal) => (): Diagonal => {
    a.set(data);
    factor();
    return diagonal;
  };
  const formQr = (): void => {
    call('dgeqrf', n, n, a, n, values, ...work);
    u.set(a);
    call('dorgqr', n, n, n, u, n, values, ...work);
  };
  const [ofA, ofValues] = [() => diagonalOf(n, a), () => values];
  return {
    cholesky: onCopy(() => call('dpotrf', 'L', n, a, n), ofA),
    lu: onCopy(() => call('dgetrf', n, n, a, n, integers), ofA),
    qr: onCopy(formQr, ofA),
    eigh: onCopy(
      () => call('dsyevd', 'V', 'L', n, a, n, values, ...work, integers, integers.length),
      ofValues,
    ),
    svd: onCopy(() => call('dgesdd', 'S', n, n, a, n, values, u, n, vt, n, ...work, integers), ofValues),
  };
}

/** Past this side, numpy-ts and jax-js take minutes for `eigh` and `svd`. At it, ml-matrix is already the fastest. */
const MOST_FOR_SLOW_ITERATIONS = 320;

export async function peersOnCpu(problem: Problem, threads: number): Promise<Contender[]> {
  const [{ n, method }, rows] = [problem, rowsOf(problem)];
  const isTooSlow = !isDirect(method) && n > MOST_FOR_SLOW_ITERATIONS;
  const libraries = {
    'numpy-ts': isTooSlow ? undefined : await numpyTs(n, rows),
    'jax-js wasm': isTooSlow ? undefined : await jaxJs(n, rows),
    'ml-matrix': await mlMatrix(n, rows),
    OpenBLAS: await ifAvailable(() => openblas(problem, threads)),
  };
  return Object.entries(libraries).flatMap(([name, methods]) => contenderOf(name, methods?.[method]) ?? []);
}
