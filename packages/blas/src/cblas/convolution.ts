import type { BufferView } from '@warpline/core';
import type { BlasDtype } from '../dtypes.js';
import type { KernelMode, WindowArguments } from '../routines/convolution.js';
import * as routines from '../routines/index.js';
import { CblasCall } from './call.js';

/** The arguments that all three begin with, in CLBlast's order. */
type Geometry = [
  mode: KernelMode,
  channels: number,
  height: number,
  width: number,
  kernelHeight: number,
  kernelWidth: number,
  padHeight: number,
  padWidth: number,
  strideHeight: number,
  strideWidth: number,
  dilationHeight: number,
  dilationWidth: number,
];

const GEOMETRY_LENGTH: Geometry['length'] = 12;

function split<Rest extends unknown[]>(
  args: [...Geometry, ...Rest],
): [Omit<WindowArguments, 'image'>, ...Rest] {
  const [mode, channels, height, width] = args;
  const pair = (at: number): [number, number] => args.slice(at, at + 2) as [number, number];
  const window = {
    mode,
    channels,
    height,
    width,
    kernelSize: pair(4),
    padding: pair(6),
    stride: pair(8),
    dilation: pair(10),
  };
  return [window, ...(args.slice(GEOMETRY_LENGTH) as Rest)];
}

export class Convolution<T extends BlasDtype> extends CblasCall {
  im2col(...args: [...Geometry, image: BufferView<T>, columns: BufferView<T>]): void {
    const [window, image, columns] = split(args);
    this.run(routines.im2col, { ...window, image, columns });
  }

  col2im(...args: [...Geometry, columns: BufferView<T>, image: BufferView<T>]): void {
    const [window, columns, image] = split(args);
    this.run(routines.col2im, { ...window, image, columns });
  }

  convgemm(
    ...args: [
      ...Geometry,
      filterCount: number,
      batchCount: number,
      image: BufferView<T>,
      filters: BufferView<T>,
      result: BufferView<T>,
    ]
  ): void {
    const [window, filterCount, batchCount, image, filters, result] = split(args);
    this.run(routines.convgemm, { ...window, filterCount, batchCount, image, filters, result });
  }
}
