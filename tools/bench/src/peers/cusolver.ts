/** cuSOLVER's factorisations, and for batches those of cuBLAS where it has none. Workspace is allocated ahead. */
import koffi from 'koffi';
import { isDirect, type Contender, type Method, type Problem } from '../linalg/problem.js';
import { openCublas } from './cublas.js';
import { loadLibrary, output, type NativeLibrary } from './native-library.js';

const [LOWER, WITH_VECTORS, THIN] = [0, 1, 'S'.charCodeAt(0)];

let opened: { readonly name: string; readonly library: NativeLibrary; readonly handle: bigint } | undefined;

function openCusolver(): NonNullable<typeof opened> {
  if (opened) return opened;
  const files = ['libcusolver.so.12', 'libcusolver.so.11', 'cusolver64_12.dll', 'cusolver64_11.dll'];
  const library = loadLibrary('cuSOLVER', files);
  const handle = koffi.address(output((slot) => library.checked('cusolverDnCreate(_Out_ void **)')(slot)));
  const version = output<number>((slot) => library.checked('cusolverGetVersion(_Out_ int *)')(slot));
  return (opened = {
    name: `cuSOLVER ${Math.floor(version / 1000)}.${Math.floor(version / 100) % 10}`,
    library,
    handle,
  });
}

/** A number is an `int`, and all else is a pointer. */
function bind(library: NativeLibrary, symbol: string, args: readonly unknown[]): () => void {
  const call = library.checked(
    `${symbol}(${args.map((arg) => (typeof arg === 'number' ? 'int' : 'void *')).join(', ')})`,
  );
  return () => call(...args);
}

export function cusolverContender({ method, dtype, n, count, data }: Problem): Contender {
  const cublas = openCublas();
  const { name, library, handle } = openCusolver();
  const { context } = cublas;
  const [letter, bytes] = [dtype === 'f32' ? 'S' : 'D', data.BYTES_PER_ELEMENT];
  const owned: bigint[] = [];
  const allocate = context.library.checked('cuMemAlloc_v2(_Out_ void **, size_t)');
  const alloc = (length: number): bigint => {
    owned.push(koffi.address(output((slot) => allocate(slot, Math.max(length, 2) * bytes))));
    return owned.at(-1)!;
  };
  const upload = (host: ArrayBufferView): bigint => {
    const pointer = alloc(host.byteLength / bytes);
    context.library.checked('cuMemcpyHtoD_v2(void *, void *, size_t)')(pointer, host, host.byteLength);
    return pointer;
  };
  const copy = context.library.checked('cuMemcpyDtoDAsync_v2(void *, void *, size_t, void *)');
  const copying = (to: bigint, from: bigint) => () => copy(to, from, data.byteLength, null);
  const [input, a, values, info] = [upload(data), alloc(data.length), alloc(count * n), alloc(count)];
  const pointersTo = (first: bigint, step: number): bigint =>
    upload(BigUint64Array.from({ length: count }, (_, member) => first + BigInt(member * step * bytes)));

  const solver = (routine: string, ...args: unknown[]): (() => void) =>
    bind(library, `cusolverDn${letter}${routine}`, [handle, ...args]);
  const batched = (routine: string, ...args: unknown[]): (() => void) =>
    bind(cublas.library, `cublas${letter}${routine}Batched`, [cublas.handle, ...args]);
  /** The workspace that a routine asks for, given the arguments before and after the answer. */
  const work = (routine: string, before: unknown[], after: unknown[] = []): [bigint, number] => {
    const length = new Int32Array(1);
    solver(`${routine}_bufferSize`, ...before, length, ...after)();
    return [alloc(length[0]!), length[0]!];
  };
  const jacobi = (kind: string): unknown =>
    output((slot) => library.checked(`cusolverDnCreate${kind}Info(_Out_ void **)`)(slot));
  let triangle = a;

  const ofOne: Record<Method, () => (() => void)[]> = {
    cholesky: () => [solver('potrf', LOWER, n, a, n, ...work('potrf', [LOWER, n, a, n]), info)],
    lu: () => [solver('getrf', n, n, a, n, work('getrf', [n, n, a, n])[0], values, info)],
    qr: () => [
      solver('geqrf', n, n, a, n, values, ...work('geqrf', [n, n, a, n]), info),
      // Q takes the place of R.
      copying((triangle = alloc(data.length)), a),
      solver('orgqr', n, n, n, a, n, values, ...work('orgqr', [n, n, n, a, n, values]), info),
    ],
    eigh() {
      const args = [WITH_VECTORS, LOWER, n, a, n, values];
      return [solver('syevd', ...args, ...work('syevd', args), info)];
    },
    svd() {
      const vectors = [alloc(data.length), n, alloc(data.length), n];
      return [
        solver('gesvd', THIN, THIN, n, n, a, n, values, ...vectors, ...work('gesvd', [n, n]), null, info),
      ];
    },
  };
  const ofMany: typeof ofOne = {
    cholesky: () => [solver('potrfBatched', LOWER, n, pointersTo(a, n * n), n, info, count)],
    lu: () => [batched('getrf', n, pointersTo(a, n * n), n, values, info, count)],
    // NVIDIA has no routine that forms the Q of a batch.
    qr: () => [
      batched('geqrf', n, n, pointersTo(a, n * n), n, pointersTo(values, n), new Int32Array(1), count),
    ],
    eigh() {
      const [args, last] = [
        [WITH_VECTORS, LOWER, n, a, n, values],
        [jacobi('Syevj'), count],
      ];
      return [solver('syevjBatched', ...args, ...work('syevjBatched', args, last), info, ...last)];
    },
    svd() {
      const args = [WITH_VECTORS, n, n, a, n, values, alloc(data.length), n, alloc(data.length), n];
      const last = [jacobi('Gesvdj'), count];
      return [solver('gesvdjBatched', ...args, ...work('gesvdjBatched', args, last), info, ...last)];
    },
  };

  const steps = [copying(a, input), ...(count > 1 ? ofMany : ofOne)[method]()];
  const download = context.library.checked('cuMemcpyDtoH_v2(void *, void *, size_t)');
  const hasValues = !isDirect(method);
  const statuses = new Int32Array(count);
  return {
    name: count > 1 && (method === 'lu' || method === 'qr') ? cublas.name : name,
    device: context.deviceName,
    run(repetitions) {
      for (let turn = 0; turn < repetitions; turn++) {
        for (const step of steps) step();
        if (count === 1 || hasValues) download(statuses, info, statuses.byteLength);
      }
      context.synchronize();
    },
    diagonal() {
      const host =
        dtype === 'f32' ? new Float32Array(hasValues ? n : n * n) : new Float64Array(hasValues ? n : n * n);
      download(host, hasValues ? values : triangle, host.byteLength);
      return hasValues ? host : Array.from({ length: n }, (_, i) => host[i * (n + 1)]!);
    },
    dispose: () => owned.forEach((pointer) => context.library.checked('cuMemFree_v2(void *)')(pointer)),
  };
}
