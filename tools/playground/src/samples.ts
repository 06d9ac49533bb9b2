/** The samples, and the inputs that their kernels get unless the form says otherwise. */
import type { DeviceName, Language, Preset } from './protocol.js';

export interface Sample {
  readonly title: string;
  readonly about: string;
  /** The device that it is meant for. */
  readonly device?: DeviceName;
  readonly preset?: Preset;
}

const FILES = import.meta.glob<string>('./samples/*', { query: '?raw', import: 'default', eager: true });

/** A script has none in OpenCL C. */
export function textOf(sample: string, language: Language): string | undefined {
  return FILES[`./samples/${sample}.${language === 'c' ? 'cl' : 'ts'}`];
}

const PICTURE: Preset = {
  needs: 'pixels',
  fields: {
    global: '640, 480',
    local: '16, 16',
    'pixels.values': 'zeros',
    'pixels.show': 'picture',
    'image.values': 'test card',
    'image.show': 'hidden',
    'time.value': '0',
  },
};

export const SAMPLES: Readonly<Record<string, Sample>> = {
  mandelbrot: {
    title: 'Mandelbrot',
    about: 'One work-item for each pixel. Edit the kernel or paste your own, then press Run or Ctrl+Enter.',
    preset: PICTURE,
  },
  saxpy: {
    title: 'Your own kernels',
    about: 'Write or paste any kernels. Below the editor, pick one and give it inputs and a launch size.',
  },
  blur: {
    title: 'Blur',
    about: 'Each group of 16×16 loads its part of the image into local memory once, and blurs from there.',
    preset: PICTURE,
  },
  nbody: {
    title: 'N-body',
    about: 'The pull of 2,048 bodies on one another. A body is its position and its mass.',
    preset: {
      needs: 'accelerations',
      fields: { global: '2048', local: '64', 'bodies.values': 'random', 'bodies.show': 'hidden' },
    },
  },
  race: {
    title: 'A data race',
    about: 'This sum lacks a barrier. The checked device says where. Restore the barrier and run it again.',
    device: 'checked',
    preset: {
      needs: 'sums',
      fields: { global: '512', local: '64', 'values.show': 'hidden', 'sums.length': '8' },
    },
  },
  ripples: {
    title: 'Ripples, drawn live',
    about:
      "On WebGPU a renderer shares its GPUDevice, and draws the kernel's buffer each frame with no readback.",
    device: 'webgpu',
    preset: { ...PICTURE, live: true },
  },
  walks: {
    title: 'Arrays: random walks',
    about: "A script may import any of the libraries, and from 'playground' the device, plot and picture.",
  },
  regression: {
    title: 'Linear algebra: a fit',
    about:
      'A Gaussian process: one positive-definite solve and one product draw a curve through noisy points.',
  },
  diffraction: {
    title: 'FFT: diffraction',
    about:
      'The light that passes an opening spreads into its Fourier transform. Try another number of sides.',
  },
};
