/** What the suites use of numpy-ts, whose own declarations do not resolve under Node's rules. */

export interface NumpyArray {
  readonly data: Float32Array | Float64Array;
  readonly size: number;
  readonly T: NumpyArray;
  add(other: NumpyArray): NumpyArray;
  subtract(other: NumpyArray | number): NumpyArray;
  multiply(other: NumpyArray): NumpyArray;
  astype(dtype: string): NumpyArray;
  reshape(...shape: number[]): NumpyArray;
  dispose(): void;
}

type Functions<Name extends string> = Readonly<
  Record<Name, (x: NumpyArray, ...options: unknown[]) => NumpyArray>
>;

export interface Numpy extends Functions<
  'ascontiguousarray' | 'exp' | 'sum' | 'argmax' | 'cumsum' | 'sort' | 'argsort' | 'argpartition'
> {
  configureWasm(options: { maxMemory: number }): void;
  readonly array: (values: number[]) => NumpyArray;
  readonly zeros: (shape: number[], dtype: string) => NumpyArray;
  readonly random: { randn(count: number): NumpyArray };
  readonly fft: Functions<`${'fft' | 'rfft' | 'irfft'}${'' | 'n'}`>;
  readonly linalg: {
    cholesky(a: NumpyArray): NumpyArray;
    slogdet(a: NumpyArray): { readonly logabsdet: number };
    qr(a: NumpyArray): { readonly r: NumpyArray };
    eigh(a: NumpyArray): { readonly w: NumpyArray };
    svd(a: NumpyArray, fullMatrices: boolean): { readonly s: NumpyArray };
  };
}

/** In its default heap, large results fall back to slower code, or fail. */
const HEAP_BYTES = 2 ** 30;

let loaded: Promise<Numpy> | undefined;

export function loadNumpy(): Promise<Numpy> {
  return (loaded ??= import('numpy-ts').then((module) => {
    const numpy = module as unknown as Numpy;
    numpy.configureWasm({ maxMemory: HEAP_BYTES });
    return numpy;
  }));
}
