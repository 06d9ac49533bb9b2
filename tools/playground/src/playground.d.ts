/** What a script may import from `playground`. */
declare module 'playground' {
  import type { NdArray } from '@warpline/array';
  import type { BufferView, Device } from '@warpline/core';

  export type Values = NdArray | BufferView | ArrayLike<number>;

  /** The one that is chosen in the menu. */
  export const device: Device;

  /**
   * Shows an array of `[height, width]` in colours from its least to its greatest value, or one of
   * `[height, width, 3 or 4]` as red, green, blue and alpha: floats up to 1, or integers up to 255.
   */
  export function picture(values: NdArray, options?: { readonly title?: string }): Promise<void>;

  /** Draws each series against `x`, or its index: as a line, unless it is named in `dots`. */
  export function plot(
    series: Values | Readonly<Record<string, Values>>,
    options?: { readonly title?: string; readonly x?: Values; readonly dots?: readonly string[] },
  ): Promise<void>;
}
