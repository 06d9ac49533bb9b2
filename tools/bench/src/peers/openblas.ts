import { cpus } from 'node:os';
import { poisonedOutput, type Contender, type Problem } from '../gemm/problem.js';
import { loadLibrary, type NativeLibrary } from './native-library.js';

const [ROW_MAJOR, PLAIN, TRANSPOSED] = [101, 111, 112];

export function openOpenblas(threads: number): NativeLibrary {
  // Its idle threads would otherwise spin through the next contender's turn.
  process.env.OPENBLAS_THREAD_TIMEOUT ??= '18';
  const library = loadLibrary('OpenBLAS', ['libopenblas.so.0', 'libopenblas.dylib', 'libopenblas.dll']);
  library.procedure('openblas_set_num_threads(int)')(threads);
  return library;
}

/** OpenBLAS in f32 or f64, on as many threads as it is given. A batch is a call for each member. */
export function openblasGemm(threads: number, problem: Problem): Contender {
  const library = openOpenblas(threads);
  const { m, n, k, batch, transposeA, transposeB, type } = problem;
  const [letter, real] = type === 'f64' ? ['d', 'double'] : ['s', 'float'];
  const gemm = library.procedure(
    `cblas_${letter}gemm(int, int, int, int, int, int, ${real}, void *, int, void *, int, ${real}, void *, int)`,
  );
  const c = poisonedOutput(problem);
  const calls = Array.from({ length: batch }, (_, member) => [
    ...[ROW_MAJOR, transposeA ? TRANSPOSED : PLAIN, transposeB ? TRANSPOSED : PLAIN, m, n, k, 1],
    ...[problem.a.subarray(member * m * k), transposeA ? m : k],
    ...[problem.b.subarray(member * k * n), transposeB ? k : n],
    ...[0, c.subarray(member * m * n), n],
  ]);
  return {
    name: 'OpenBLAS',
    device: cpus()[0]!.model,
    enqueue: () => calls.forEach((args) => gemm(...args)),
    finish: () => {},
    read: () => c,
    dispose: () => {},
  };
}
