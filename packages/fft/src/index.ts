export type { ComplexOf, RealOf } from '@warpline/array/unstable';
export { fftfreq, rfftfreq, type FrequencyOptions } from './frequencies.js';
export { fftshift, ifftshift, type ShiftOptions } from './shifts.js';
export {
  fft,
  fftn,
  ifft,
  ifftn,
  irfft,
  irfftn,
  rfft,
  rfftn,
  type FftnOptions,
  type FftOptions,
  type Norm,
} from './transforms.js';
