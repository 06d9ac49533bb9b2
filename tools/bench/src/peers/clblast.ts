import { poisonedOutput, type Contender, type Problem } from '../gemm/problem.js';
import { loadLibrary, type NativeLibrary } from './native-library.js';
import { openOpenClContext, type OpenClContext } from './opencl-context.js';

export const CLBLAST_ENUMS: Readonly<Record<string, number>> = {
  'row-major': 101,
  'column-major': 102,
  'no-transpose': 111,
  transpose: 112,
  lower: 122,
  'non-unit': 131,
  left: 141,
  'cross-correlation': 151,
};

const contexts = new Map<string, OpenClContext>();

/** CLBlast compiles for each context, so a device keeps one. */
export function openClblast(deviceName: string): { library: NativeLibrary; context: OpenClContext } {
  const library = loadLibrary('CLBlast', ['libclblast.so.1', 'libclblast.dylib', 'clblast.dll']);
  if (!contexts.has(deviceName)) contexts.set(deviceName, openOpenClContext('CLBlast', deviceName));
  return { library, context: contexts.get(deviceName)! };
}

/** CLBlast in f32, with the parameters that it ships. */
export function clblastGemm(deviceName: string, problem: Problem): Contender {
  const { library, context } = openClblast(deviceName);
  const { m, n, k, batch, transposeA, transposeB } = problem;
  const [name, more] = batch > 1 ? ['SgemmStridedBatched', ', size_t'] : ['Sgemm', ''];
  const type = `void *, size_t, size_t${more}`;
  const gemm = library.checked(
    `CLBlast${name}(int, int, int, size_t, size_t, size_t, float, ${type}, ${type}, float, ${type}${more}, void **, void *)`,
  );
  const result = poisonedOutput(problem);
  const [a, b, c] = [problem.a, problem.b, result].map(context.upload);
  const ifBatched = (value: number): number[] => (batch > 1 ? [value] : []);
  const args = [
    ...[
      'row-major',
      ...[transposeA, transposeB].map((turned) => (turned ? 'transpose' : 'no-transpose')),
    ].map((choice) => CLBLAST_ENUMS[choice]),
    ...[m, n, k, 1],
    ...[a, 0, transposeA ? m : k, ...ifBatched(m * k)],
    ...[b, 0, transposeB ? k : n, ...ifBatched(k * n)],
    ...[0, c, 0, n, ...ifBatched(m * n)],
    ...[...ifBatched(batch), [context.queue], null],
  ];
  return {
    name: 'CLBlast',
    device: deviceName,
    enqueue: () => gemm(...args),
    finish: context.finish,
    read: () => (context.download(c, result), result),
    dispose: context.free,
  };
}
