/** The table of what a page downloads. */
import { figure, find, WEBGPU, type Tables } from './cells.js';

const PARTS = [
  ['page', 'With the page', "Core's API, and the OpenCL C front end, which `createProgram` needs at once"],
  [
    'device',
    'When a WebGPU device opens',
    'The scheduler, the driver, the passes, the WGSL printer and the math library',
  ],
  ['doubles', 'When a kernel first has a `double`', 'Its emulation'],
  ['printing', 'When a kernel first prints', 'The formatting of `printf`'],
  ['full page', 'With a page that has more', 'Also all of BLAS, TypeScript kernels and the CPU fallback'],
  ['everything', 'In the end, for that page', 'Every part'],
] as const;

export const SIZE_TABLES: Tables = {
  size: () => [
    ['Loads', 'kB', 'Holds'],
    ...PARTS.map(([part, when, holds]) => [
      when,
      figure(find('size', WEBGPU, RegExp(`^${part}$`))?.warpline.value),
      holds,
    ]),
  ],
};
