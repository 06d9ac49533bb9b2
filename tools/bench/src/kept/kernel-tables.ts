/** The tables of users' own kernels. */
import { CPU, EVERYWHERE, GPUS, ratios, type Tables } from './cells.js';

export const KERNEL_TABLES: Tables = {
  kernels: () =>
    ratios('kernels', 'Kernel', [
      ...GPUS.map((place) => [place, /OpenCL/] as const),
      [CPU, /OpenCL/, 'CPU over PoCL'],
      [CPU, /JavaScript/, 'CPU over JavaScript'],
    ]),
  typescript: () =>
    ratios(
      'typescript',
      'Kernel',
      EVERYWHERE.map((place) => [place, /OpenCL C/]),
    ),
  checks: () =>
    ratios(
      'checks',
      'Kernel',
      EVERYWHERE.map((place) => [place, /unchecked/]),
    ),
  images: () =>
    ratios(
      'images',
      'Kernel',
      EVERYWHERE.map((place) => [place, /OpenCL/]),
    ),
};
