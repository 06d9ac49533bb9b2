import {
  CPU,
  CUDA,
  figure,
  find,
  OPENCL,
  ratioOver,
  WEBGPU,
  type Place,
  type Rows,
  type Tables,
} from './cells.js';

const FAMILIES = [
  ['short', 'Smooth lengths to 4,096'],
  ['long', 'Longer ones, 2-D and 3-D'],
  ['rough', 'A prime factor above 13'],
] as const;

const summaryOf = (place: Place, real: string, measure: string, family: string): ReturnType<typeof find> =>
  find('fft', place, RegExp(`^${real} ${measure} \\d+ ${family}$`));
const ratioOf = (...where: Parameters<typeof summaryOf>): string => ratioOver(summaryOf(...where), /./);

const ON_THE_GPU = [
  [CUDA, 'f32'],
  [CUDA, 'f64'],
  [OPENCL, 'f32'],
  [WEBGPU, 'f32'],
] as const;

function onTheGpu(heading: string, cellOf: (place: Place, real: string, family: string) => string): Rows {
  return [
    [heading, ...ON_THE_GPU.map(([[title], real]) => `${title} ${real}`)],
    ...FAMILIES.map(([family, title]) => [
      title,
      ...ON_THE_GPU.map(([place, real]) => cellOf(place, real, family)),
    ]),
  ];
}

export const FFT_TABLES: Tables = {
  fft: () =>
    onTheGpu(
      'Over cuFFT: mean (least)',
      (place, real, family) =>
        `${ratioOf(place, real, 'geometric mean of', family)} (${ratioOf(place, real, 'least of', family)})`,
    ),
  'fft-rates': () =>
    onTheGpu('Mean GB/s', (place, real, family) =>
      figure(summaryOf(place, real, 'geometric mean of', family)?.warpline.value),
    ),
  'fft-cpu': () => [
    ['Over the fastest peer, in f32', 'Mean', 'Least', "Mean of PFFFT's lengths"],
    ...FAMILIES.map(([family, title]) => [
      title,
      ...['geometric mean of', 'least of', 'beside PFFFT in'].map((measure) =>
        ratioOf(CPU, 'f32', measure, family),
      ),
    ]),
  ],
};
