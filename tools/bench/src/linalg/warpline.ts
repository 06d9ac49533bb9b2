import { array, copy, NdArray, scope } from '@warpline/array';
import type { Device } from '@warpline/core';
import { forgetGraphs } from '@warpline/kit';
import * as linalg from '@warpline/linalg';
import { relativeError } from '../blas/benchmark.js';
import { randomFloats } from '../random.js';
import { isDirect, type Contender, type Method, type Problem } from './problem.js';

type Floats = NdArray<'f32' | 'f64'>;
type Found = Readonly<Record<string, Floats>>;
type Factor = (a: Floats, options: object) => Promise<Found | Floats> | Found | Floats;

const DIAGONALS: Readonly<Record<Method, (found: Found) => Floats>> = {
  cholesky: ({ l }) => l!.diagonal(),
  lu: ({ lu }) => lu!.diagonal(),
  qr: ({ r }) => r!.diagonal(),
  eigh: ({ eigenvalues }) => eigenvalues!,
  svd: ({ s }) => s!,
};

const named = (found: Found | Floats): Found => (found instanceof NdArray ? { l: found } : found);
const free = (found: Found | Floats | undefined): void =>
  Object.values(named(found ?? {})).forEach((x) => x.dispose());

interface Entrant extends Contender {
  /** Throws unless the factors of the first matrix multiply back to it. */
  check(): Promise<void>;
}

/** With `isFirst`, each call is as the first of its shape, which no graph serves. */
export function warplineContender(device: Device, problem: Problem, isFirst = false): Entrant {
  const { method, dtype, n, count, splitF32, data } = problem;
  const owner = scope(() => copy(array(device, data, [count, n, n]).mT)) as Floats;
  const info = array(device, new Int32Array(count));
  const a = count > 1 ? owner : owner.slice(0);
  const factor = (linalg as unknown as Record<Method, Factor>)[method];
  let found: Found | undefined;
  const first = (x: Floats): Floats => (count > 1 ? x.slice(0) : x);

  /** The factors' product with a vector. */
  async function times(x: Floats): Promise<ArrayLike<number>> {
    const { l, q, r, eigenvalues, eigenvectors, u, s, vh } = found!;
    const [left, values, right] = l
      ? [l, undefined, l.mT]
      : q
        ? [q, undefined, r]
        : u
          ? [u, s, vh]
          : [eigenvectors, eigenvalues, eigenvectors!.mT];
    const inner = linalg.matmul(first(right!), x);
    const scales = await (values && first(values).read());
    if (scales) inner.write((await inner.read()).map((value, at) => value * scales[at]!));
    const outer = linalg.matmul(first(left!), inner);
    return outer.read().finally(() => free({ inner, outer }));
  }

  return {
    name: isFirst ? 'Warpline, first call' : 'Warpline',
    device: device.info.name,
    async run(repetitions) {
      for (let turn = 0; turn < repetitions; turn++) {
        if (isFirst) forgetGraphs();
        free(found);
        found = named(
          isDirect(method) && count > 1 ? (factor(a, { info }) as Found) : await factor(a, { splitF32 }),
        );
      }
      if (isDirect(method) && count > 1) await device.stream.sync();
    },
    diagonal: () => first(DIAGONALS[method](found!)).read(),
    async check() {
      const values = (dtype === 'f32' ? Float32Array : Float64Array).from(randomFloats(n, 2));
      const x = array(device, values) as Floats;
      const isSymmetric = method === 'cholesky' || method === 'eigh';
      const onHost = (vector: ArrayLike<number>): Float64Array => {
        const sums = new Float64Array(n);
        for (let col = 0; col < n; col++) {
          for (let row = isSymmetric ? col : 0; row < n; row++) {
            sums[row]! += data[col * n + row]! * vector[col]!;
            if (isSymmetric && row > col) sums[col]! += data[col * n + row]! * vector[row]!;
          }
        }
        return sums;
      };
      let error: number;
      if (method === 'lu') {
        const factors = { lu: first(found!.lu!), pivots: first(found!.pivots!) as unknown as NdArray<'u32'> };
        const solution = await linalg.luSolve(factors, x);
        const solved = await solution.read();
        solution.dispose();
        error =
          (relativeError(onHost(solved), values) * Math.hypot(...values)) /
          (Math.sqrt(n) * Math.hypot(...solved));
      } else error = relativeError(await times(x), onHost(values));
      x.dispose();
      if (!(error < 30 * n * (dtype === 'f32' ? 2 ** -24 : 2 ** -53)))
        throw new Error(`${method} of ${dtype} at ${n} has a residual of ${error}.`);
    },
    dispose() {
      [found, owner, info as unknown as Floats].forEach(free);
    },
  };
}
