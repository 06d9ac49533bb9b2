/** The dtypes of spectra, also in functions that are generic in theirs. Only ever type-checked. */
import {
  abs,
  complex,
  conj,
  imag,
  map,
  mean,
  multiply,
  real,
  scope,
  sort,
  sum,
  variance,
  type NdArray,
} from '@warpline/array';
import type { Dtype } from '@warpline/core';
import {
  fft,
  fftfreq,
  fftn,
  fftshift,
  ifft,
  ifftn,
  irfft,
  irfftn,
  rfft,
  rfftn,
  type ComplexOf,
  type RealOf,
} from '@warpline/fft';

export function getsItsDtypeBack<T extends 'f32' | 'f64'>(x: NdArray<T>): NdArray<T>[] {
  const spectrum = rfft(x);
  const gain = fftfreq(x.device, 8, { dtype: x.dtype });
  const turned = multiply(spectrum, { re: 0, im: 1 });
  const smooth = irfft(multiply(spectrum, gain));
  const magnitudes = abs(spectrum);
  return [
    scope(() => irfft(multiply(rfft(x), conj(spectrum)), { n: 8 })),
    irfft(turned, { out: x }),
    irfft(multiply(gain, rfft(smooth))),
    irfft(multiply(spectrum, 2)),
    irfft(multiply(2, spectrum)),
    irfft(multiply(spectrum, gain, { out: spectrum })),
    irfft(multiply(gain, { re: 0, im: 1 })),
    irfft(mean(spectrum, { axis: 0 })),
    irfft(sum(spectrum, { axis: 0 })),
    irfftn(multiply(rfftn(x), rfftn(smooth)), { s: x.shape }),
    real(ifft(fft(complex(x, 0)))),
    real(complex(0, x)),
    imag(ifftn(fftshift(fftn(complex(smooth, magnitudes))))),
    map((re, im, a) => re * im + a, [real(spectrum), imag(spectrum), x]),
    map((a) => Math.log(a), [magnitudes]),
    multiply(magnitudes, x),
    multiply(x, magnitudes),
    mean(magnitudes),
    variance(spectrum),
  ];
}

export function namesASpectrum<T extends 'f32' | 'f64'>(x: NdArray<T>, z: NdArray<ComplexOf<T>>): NdArray<T> {
  // @ts-expect-error It may be f64.
  const single: NdArray<'f32'> = irfft(z);
  // @ts-expect-error The result is complex.
  fft(x, { out: single });
  return irfft(rfft(x, { out: z }));
}

export function staysComplex<T extends 'c64' | 'c128'>(z: NdArray<T>): NdArray<T>[] {
  const power = map((a) => a * a, abs(z));
  map((p, total) => p / total, [power, sum(power)]);
  return [ifft(fft(z, { out: z })), ifftn(fftn(z)), multiply(z, { re: 0, im: 1 })];
}

export function choosesARoutine(x: NdArray, isReal: boolean): NdArray[] {
  return [(isReal ? irfft : ifft)(x), (isReal ? rfftn : fftn)(x, { axes: [0] })];
}

export function takesAnyDtype<T extends Dtype, R extends 'f16' | 'f32'>(
  x: NdArray<T>,
  y: NdArray<R>,
): NdArray[] {
  const spectrum: NdArray<ComplexOf<T>> = fft(x);
  const reals: NdArray<RealOf<T>> = irfft(x);
  // @ts-expect-error From f16 it is f32.
  const same: NdArray<R> = irfft(rfft(y));
  return [abs(ifft(spectrum)), sort(reals), same];
}

type Same<A, B> = [A, B] extends [B, A] ? true : false;
declare function dtypeOf<T extends NdArray>(x: T): <Wanted>(isSame: Same<T['dtype'], Wanted>) => void;

export function resolves(
  half: NdArray<'f16'>,
  single: NdArray<'f32'>,
  double: NdArray<'f64'>,
  bytes: NdArray<'u8'>,
  unknown: NdArray,
): void {
  const [narrow, wide] = [fft(half), rfft(bytes)];
  dtypeOf(ifft(narrow))<'c64'>(true);
  dtypeOf(fftn(wide))<'c128'>(true);
  dtypeOf(fft(unknown))<'c64' | 'c128'>(true);
  dtypeOf(irfft(narrow))<'f32'>(true);
  dtypeOf(irfft(rfft(single)))<'f32'>(true);
  dtypeOf(irfftn(wide))<'f64'>(true);
  dtypeOf(irfft(unknown))<'f32' | 'f64'>(true);
  dtypeOf(irfft(half))<'f32'>(true);
  dtypeOf(abs(narrow))<'f32'>(true);
  dtypeOf(real(wide))<'f64'>(true);
  dtypeOf(variance(wide))<'f64'>(true);
  dtypeOf(multiply(narrow, single))<'c64'>(true);
  dtypeOf(multiply(narrow, double))<'c128'>(true);
  dtypeOf(multiply(single, wide))<'c128'>(true);
  dtypeOf(complex(single, double))<'c128'>(true);
  dtypeOf(map((a) => a, [abs(narrow), irfft(narrow)]))<'f32'>(true);
  // @ts-expect-error The result is f32.
  irfft(narrow, { out: double });
}
