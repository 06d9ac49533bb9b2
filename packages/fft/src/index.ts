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
  type ComplexOf,
  type FftnOptions,
  type FftOptions,
  type Norm,
  type RealOf,
} from './transforms.js';
