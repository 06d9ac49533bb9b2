/** The map template between an image and the matrix of its patches, which has a column for each place of a window. */
import type { BufferView } from '@warpline/core';
import { template } from '@warpline/kit';
import type { Call } from '../call.js';

export type Pair = readonly [down: number, across: number];

export interface Window {
  readonly image: Pair;
  readonly size: Pair;
  readonly padding: Pair;
  readonly stride: Pair;
  readonly dilation: Pair;
  /** The number of places that the window takes. */
  readonly places: Pair;
  /** Whether the taps are listed last to first. */
  readonly flipped: boolean;
}

const GROUP_SIZE = 128;

const PARAMETERS = `
  global element *image, global element *patches,
  int2 extent, int2 size, int2 padding, int2 stride, int2 dilation, int2 places, uint flipped`;

const PATCH_ROW = `
  uint patch_row(uint plane, int2 size, int down, int across, uint flipped) {
    uint taps = size.s0 * size.s1, tap = down * size.s1 + across;
    return plane * taps + (flipped ? taps - 1 - tap : tap);
  }`;

const gatherKernel = template<undefined>(
  'im2col',
  () => `${PATCH_ROW}
    kernel void im2col(${PARAMETERS}) {
      uint place = get_global_id(0), plane = get_global_id(1), count = places.s0 * places.s1;
      if (place >= count) return;
      int2 corner = (int2)(place / places.s1, place % places.s1) * stride - padding;
      for (int down = 0; down < size.s0; down++) {
        for (int across = 0; across < size.s1; across++) {
          int2 at = corner + (int2)(down, across) * dilation;
          value x = 0;
          if ((uint)at.s0 < extent.s0 && (uint)at.s1 < extent.s1) x = load(image + ((plane * extent.s0 + at.s0) * extent.s1 + at.s1));
          store(patches + (patch_row(plane, size, down, across, flipped) * count + place), x);
        }
      }
    }`,
);

const addKernel = template<undefined>(
  'col2im',
  () => `${PATCH_ROW}
    // The taps that cover a pixel, along one axis: the first, and one past the last.
    int2 taps_over(int at, int size, int stride, int dilation, int places) {
      int beyond = at - (places - 1) * stride;
      return (int2)(beyond > 0 ? (beyond + dilation - 1) / dilation : 0, min(size, at / dilation + 1));
    }

    kernel void col2im(${PARAMETERS}) {
      uint pixel = get_global_id(0), plane = get_global_id(1), pixels = extent.s0 * extent.s1;
      if (pixel >= pixels) return;
      int2 at = (int2)(pixel / extent.s1, pixel % extent.s1) + padding;
      int2 downs = taps_over(at.s0, size.s0, stride.s0, dilation.s0, places.s0);
      int2 acrosses = taps_over(at.s1, size.s1, stride.s1, dilation.s1, places.s1);
      value sum = load(image + (plane * pixels + pixel));
      for (int down = downs.x; down < downs.y; down++) {
        uint top = at.s0 - down * dilation.s0, row = stride.s0 == 1 ? top : top / stride.s0;
        if (row * stride.s0 != top) continue;
        for (int across = acrosses.x; across < acrosses.y; across++) {
          uint left = at.s1 - across * dilation.s1, col = stride.s1 == 1 ? left : left / stride.s1;
          if (col * stride.s1 != left) continue;
          sum += load(patches + ((patch_row(plane, size, down, across, flipped) * places.s0 + row) * places.s1 + col));
        }
      }
      store(image + (plane * pixels + pixel), sum);
    }`,
);

/** Copies `planes` planes of an image to its patches, or adds the patches back to it. */
export function movePatches(
  call: Call,
  direction: 'gather' | 'add',
  window: Window,
  planes: number,
  image: BufferView,
  patches: BufferView,
): void {
  const { size, padding, stride, dilation, places, flipped } = window;
  const [kernel, [down, across]] =
    direction === 'gather' ? [gatherKernel, places] : [addKernel, window.image];
  const dims = { groups: [Math.ceil((down * across) / GROUP_SIZE), planes], local: [GROUP_SIZE, 1] };
  call.executor.launch(kernel(call.precision, undefined), dims, [
    image,
    patches,
    window.image,
    size,
    padding,
    stride,
    dilation,
    places,
    Number(flipped),
  ]);
}
