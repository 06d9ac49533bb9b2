/** The tables of GEMM's speed. */
import {
  CUBLAS,
  CUDA,
  figure,
  find,
  GPUS,
  OPENCL,
  peerOf,
  ratioOver,
  resultsAt,
  tera,
  WEBGPU,
  type Place,
  type Rows,
  type Tables,
} from './cells.js';

const TYPE_NAMES: Partial<Record<string, string>> = { tf32: 'TF32', split: '`splitF32`' };
const DRAWN = [
  ...['f32', 'f64', 'tf32', 'f16', 'bf16'].map((type) => [CUDA, type] as const),
  [OPENCL, 'f32'],
  [WEBGPU, 'f32'],
] as const;

function drawnRatio(
  place: Place,
  type: string,
  measure: 'mean' | 'least',
  family: string,
  peer = CUBLAS,
): string {
  return ratioOver(find('drawn', place, RegExp(`^${type} GEMM .*${measure} of \\d+ ${family}`)), peer);
}

function drawnRow(title: string, place: Place, type: string, peer?: RegExp): string[] {
  const cells = (family: string): string[] =>
    (['mean', 'least'] as const).map((measure) => drawnRatio(place, type, measure, family, peer));
  return [title, ...cells('aligned'), ...cells('unrounded')];
}

const drawnTitle = ([place, type]: (typeof DRAWN)[number]): string =>
  `${place[0]} ${TYPE_NAMES[type] ?? type}`;

function squares(): Rows {
  const rows = GPUS.flatMap((place) =>
    resultsAt('gemm', place).flatMap((result) => {
      const [, type, shape] = /^(\w+) GEMM (.+)/.exec(result.benchmark) ?? [];
      if (!type || !peerOf(result, CUBLAS)) return [];
      return [
        [
          `${place[0]} ${TYPE_NAMES[type] ?? type}`,
          shape!,
          tera(result.warpline),
          tera(peerOf(result, CUBLAS)),
          ratioOver(result, CUBLAS),
        ],
      ];
    }),
  );
  return [['', 'Product', 'TFLOP/s', 'cuBLAS', 'Over cuBLAS'], ...rows];
}

function splitErrors(): Rows {
  const rows = GPUS.flatMap((place) =>
    resultsAt('gemm', place)
      .filter(({ benchmark }) => benchmark.startsWith('error of '))
      .map((result) => [
        place[0],
        result.benchmark.slice('error of '.length),
        figure(result.warpline.value),
        figure(peerOf(result, CUBLAS)?.value),
      ]),
  );
  return [['Error in millionths', 'Product', '`splitF32`', "cuBLAS's f32"], ...rows];
}

function across(): Rows {
  const result = find('across', CUDA, /^gemmAcross/);
  const resident = peerOf(result, /resident/);
  const forms = [
    ['Resident on the device', resident],
    ['Pinned host memory', result?.warpline],
    ['The same, with the CPU driver added', peerOf(result, /CPU/)],
    ['Ordinary arrays', peerOf(result, /ordinary/)],
  ] as const;
  return [
    ['Operands', 'TFLOP/s', 'Over the resident GEMM'],
    ...forms.map(([label, form]) => [
      label,
      tera(form),
      form ? (form.value / resident!.value).toFixed(2) : '',
    ]),
  ];
}

export const GEMM_TABLES: Tables = {
  headline: () => [
    ['Over cuBLAS', ...DRAWN.map(drawnTitle)],
    ['Sides are multiples of 8', ...DRAWN.map(([place, type]) => drawnRatio(place, type, 'mean', 'aligned'))],
    ['Any sides', ...DRAWN.map(([place, type]) => drawnRatio(place, type, 'mean', 'unrounded'))],
  ],
  drawn: () => [
    ['Over cuBLAS', 'Aligned: mean', 'Least', 'Unrounded: mean', 'Least'],
    ...DRAWN.map((entry) => drawnRow(drawnTitle(entry), entry[0], entry[1])),
    drawnRow('CUDA `splitF32`, over our plain f32', CUDA, 'split', /without/),
  ],
  squares,
  across,
  'split-errors': splitErrors,
};
