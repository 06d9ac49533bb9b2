/** The tables of the other BLAS routines. */
import {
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

export const BLAS_TABLES: Tables = {
  blas: () =>
    ratios('blas', 'Routine', [
      ...GPUS.map((place) => [place, CUBLAS] as const),
      [OPENCL, /CLBlast/, 'OpenCL over CLBlast'],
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
