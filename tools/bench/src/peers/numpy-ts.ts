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

export async function loadNumpy(): Promise<Numpy> {
  return (await import('numpy-ts')) as unknown as Numpy;
}
