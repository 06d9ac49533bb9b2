/** The tables of the other BLAS routines. */
import type { Figure, Result } from '../report.js';
import {
  ratioOver,
  tera,
  type Rows,
  CUBLAS,
  CUDA,
  figure,
  GPUS,
  labelOf,
  OPENCL,
  peerOf,
  ratios,
  resultsAt,
  type Tables,
} from './cells.js';

const CLBLAST = /CLBlast/;

/** A routine is in the first family that matches. */
const FAMILIES = [
  ['im2col, col2im and convgemm', /^s(im2col|col2im|convgemm)/],
  ['Level 3 and batched gemm', /^\w+(mm|rk|r2k|sm)(\w*Batched)? /],
  ['Rank updates and omatcopy', /^\w(ger|(sy|he|sp|hp)r|omatcopy)/],
  ['Matrix-vector products and trsv', /^\w+[ms]v /],
  ['Level 1 and its extensions', /./],
] as const;

function besideClblast(): Rows {
  const results = resultsAt('blas', OPENCL).filter(
    (result) => peerOf(result, CLBLAST) && !result.benchmark.startsWith('geometric'),
  );
  const ratioOf = (result: Result): number => peerOf(result, CLBLAST)!.ratio;
  const named = (result: Result | undefined): string =>
    `${ratioOver(result, CLBLAST)} (${result?.benchmark.split(' ')[0]})`;
  const row = (label: string, members: readonly Result[]): string[] => {
    const sorted = members.toSorted((a, b) => ratioOf(a) - ratioOf(b));
    const mean = Math.exp(
      members.reduce((sum, result) => sum + Math.log(ratioOf(result)), 0) / members.length,
    );
    return [label, String(members.length), mean.toFixed(2), named(sorted[0]), named(sorted.at(-1))];
  };
  const familyOf = ({ benchmark }: Result): string => FAMILIES.find(([, names]) => names.test(benchmark))![0];
  return [
    ['Over CLBlast', 'Cases', 'Geometric mean', 'Least', 'Greatest'],
    ...FAMILIES.toReversed().map(([label]) =>
      row(
        label,
        results.filter((result) => familyOf(result) === label),
      ),
    ),
    row('All', results),
  ];
}

/** A row for each type on each driver, and a column for each shape. */
function gemv(): Rows {
  const rows = GPUS.flatMap((place) =>
    ['f32', 'f16', 'bf16', 'i8'].flatMap((type) => {
      const results = resultsAt('gemv', place).filter(({ benchmark }) => benchmark.startsWith(`${type} `));
      const row = (label: string, ours: (result: Result) => Figure | undefined): string[][] => {
        const cells = results.flatMap((result) => {
          const [own, peer] = [ours(result), peerOf(result, CUBLAS)];
          return own ? `${tera(own)}${peer ? ` (${(own.value / peer.value).toFixed(2)})` : ''}` : [];
        });
        return cells.length > 0 ? [[`${place[0]} ${label}`, ...cells]] : [];
      };
      return [
        ...row(type, ({ warpline }) => warpline),
        ...row(`${type} × f32`, (result) => peerOf(result, /f32 vectors/)),
      ];
    }),
  );
  const shapes = new Set(resultsAt('gemv', CUDA).map(({ benchmark }) => benchmark.replace(/^\w+ gemv /, '')));
  return [['TB/s (over cuBLAS)', ...shapes], ...rows];
}

export const BLAS_TABLES: Tables = {
  clblast: besideClblast,
  gemv,
  blas: () =>
    ratios('blas', 'Routine', [
      ...GPUS.map((place) => [place, CUBLAS] as const),
      [OPENCL, CLBLAST, 'OpenCL over CLBlast'],
    ]),
  calls() {
    const results = resultsAt('calls', CUDA);
    return [
      ['', ...results.map((result) => labelOf(result).replace('host time of ', ''))],
      ['Warpline', ...results.map(({ warpline }) => figure(warpline.value))],
      ['cuBLAS from Node', ...results.map((result) => figure(peerOf(result, CUBLAS)?.value))],
    ];
  },
};
