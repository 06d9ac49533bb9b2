/** The transforms that a JavaScript program can use on the CPU. None of them has threads. */
import { isSmooth, realsOf, spectrumOf, type FftCase } from '../fft/cases.js';
import { zerosOf, type FftEntrant, type FftRun, type Floats } from '../fft/entrant.js';
import { hardwareName } from './hardware-name.js';
import { loadNumpy, type NumpyArray } from './numpy-ts.js';

const ON_THE_HOST = { device: hardwareName(), finish(): void {} };

function inputOf(noise: Floats, each: FftCase): Floats {
  const [size] = realsOf(each);
  const input = noise.slice(0, each.batch * size);
  for (const place of zerosOf(each)) for (let at = place; at < input.length; at += size) input[at] = 0;
  return input;
}

/** What Emscripten exports of PFFFT. */
interface Pffft {
  readonly HEAPF32: Float32Array;
  _pffft_new_setup(length: number, isComplex: number): number;
  _pffft_destroy_setup(setup: number): void;
  _pffft_aligned_malloc(bytes: number): number;
  _pffft_aligned_free(address: number): void;
  _pffft_transform_ordered(setup: number, from: number, to: number, work: number, isInverse: number): void;
}

/** The data stays in its heap. It keeps the last frequency of reals in place of the first one's imaginary part. */
function pffftRun(pffft: Pffft, noise: Floats, each: FftCase): FftRun {
  const { routine, batch } = each;
  const length = each.sides[0]!;
  const size = routine === 'fft' ? 2 * length : length;
  const [inputSize, resultSize] = realsOf(each);
  const setup = pffft._pffft_new_setup(length, Number(routine === 'fft'));
  const [from, to, work] = [batch, batch, 1].map((count) =>
    pffft._pffft_aligned_malloc(4 * size * count),
  ) as [number, number, number];
  const input = inputOf(noise, each);
  for (let member = 0; member < batch; member++) {
    const values = input.subarray(member * inputSize, (member + 1) * inputSize);
    if (routine === 'irfft') values[1] = values[size]!;
    pffft.HEAPF32.set(values.subarray(0, size), from / 4 + member * size);
  }
  const resultAt = (place: number): number => {
    const [member, at] = [Math.floor(place / resultSize), place % resultSize];
    if (routine === 'rfft' && (at === 1 || at === size + 1)) return 0;
    return pffft.HEAPF32[to / 4 + member * size + (at === size ? 1 : at)]!;
  };
  return {
    ...ON_THE_HOST,
    name: 'PFFFT',
    enqueue() {
      for (let at = 0; at < 4 * size * batch; at += 4 * size)
        pffft._pffft_transform_ordered(setup, from + at, to + at, work, Number(routine === 'irfft'));
    },
    read: (start, count) => Array.from({ length: count }, (_, index) => resultAt(start + index)),
    dispose() {
      for (const address of [from, to, work]) pffft._pffft_aligned_free(address);
      pffft._pffft_destroy_setup(setup);
    },
  };
}

/** With SIMD. It has only f32, one axis, and multiples of 16 or 32 with no prime factor above 5. */
export async function pffftFfts(noise: Floats): Promise<FftEntrant> {
  // The package has no types.
  const name = '@echogarden/pffft-wasm/simd';
  const pffft = await ((await import(name)) as { default: () => Promise<Pffft> }).default();
  return {
    plan(each) {
      const { routine, real, sides } = each;
      const isPossible =
        sides.length === 1 && sides[0]! % (routine === 'fft' ? 16 : 32) === 0 && isSmooth(sides[0]!, 5);
      return real === 'f32' && isPossible ? () => pffftRun(pffft, noise, each) : undefined;
    },
  };
}

/** It has only powers of two along one axis, and no inverse to reals. */
export async function fftJsFfts(noise: Floats): Promise<FftEntrant> {
  const { default: Fft } = await import('fft.js');
  const runOf = (each: FftCase): FftRun => {
    const plan = new Fft(each.sides[0]);
    const [inputSize, resultSize] = realsOf(each);
    const input = inputOf(noise, each);
    const members = Array.from({ length: each.batch }, (_, at) =>
      input.subarray(at * inputSize, (at + 1) * inputSize),
    );
    // The transform of reals works in twice the room that it fills, so each result overlaps the next.
    const result = new (each.real === 'f32' ? Float32Array : Float64Array)(
      each.batch * resultSize + 2 * plan.size,
    );
    const results = members.map((_, at) => result.subarray(at * resultSize, at * resultSize + 2 * plan.size));
    const method = each.routine === 'fft' ? 'transform' : 'realTransform';
    return {
      ...ON_THE_HOST,
      name: 'fft.js',
      enqueue: () => members.forEach((member, at) => plan[method](results[at], member)),
      read: (start, count) => result.subarray(start, start + count),
    };
  };
  return {
    plan: (each) =>
      each.routine !== 'irfft' && each.sides.length === 1 && isSmooth(each.sides[0]!, 2)
        ? () => runOf(each)
        : undefined,
  };
}

/** It would take seconds for a whole batch at some lengths, and run out of its heap. */
const NUMPY_SHARE = 1 / 32;

export async function numpyTsFfts(noise: Floats): Promise<FftEntrant> {
  const { fft, zeros } = await loadNumpy();
  const runOf = (whole: FftCase): FftRun => {
    const each = { ...whole, batch: Math.ceil(whole.batch * NUMPY_SHARE) };
    const { routine, real, sides, batch } = each;
    const isReal = routine === 'rfft';
    const dtype = ({ f32: ['complex64', 'float32'], f64: ['complex128', 'float64'] } as const)[real][
      isReal ? 1 : 0
    ];
    const x = zeros([batch, ...(isReal ? sides : spectrumOf(each))], dtype);
    x.data.set(inputOf(noise, each));
    const [axes, norm] = [
      sides.map((_, axis) => axis + 1),
      routine === 'irfft' ? 'forward' : 'backward',
    ] as const;
    let result: NumpyArray | undefined;
    return {
      ...ON_THE_HOST,
      name: 'numpy-ts',
      members: batch,
      enqueue() {
        result?.dispose();
        result =
          sides.length === 1
            ? fft[routine](x, sides[0], 1, norm)
            : fft[`${routine}n`](x, [...sides], axes, norm);
      },
      read: (start, count) => result!.data.slice(start, start + count),
      dispose: () => [x, result].forEach((array) => array?.dispose()),
    };
  };
  // Version 1.7 gives wrong answers at the other lengths.
  const isRight = (side: number): boolean => side <= 2 ** 16 || isSmooth(side, 5);
  return { plan: (each) => (each.sides.every(isRight) ? () => runOf(each) : undefined) };
}
