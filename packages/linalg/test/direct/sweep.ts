/** Draws problems for the direct methods, on both sides of every block size. */
import { overrideParameters } from '@warpline/kit';
import library from '@warpline/linalg/unstable/library';
import fc from 'fast-check';
import { it } from 'vitest';
import { draws } from '../../../array/test/drivers.js';
import { layouts, lengths } from '../../../array/test/host.js';
import { DTYPES } from '../oracle/host-matrix.js';
import { lapack } from '../oracle/lapack.js';
import { CHECKS } from './checks.js';

/** With these, a side of 70 passes every switch: of strips' heights, from registers to memory, and into pieces. */
const SMALL_BLOCKS = {
  'linalg/lu': { groupSize: 16, registers: 16, width: 4, strips: 4 },
  'linalg/qr': { groupSize: 16, registers: 16, width: 4, panel: 8, blockSize: 32, pieceRows: 64 },
  'linalg/cholesky': { tile: 16, tiles: 8 },
  'linalg/substitution': { blockSize: 16, columns: 4 },
  'linalg/small': { side: 0, groupSize: 32 },
};

export function useSmallBlocks(device, isOn = true) {
  for (const [kernel, parameters] of Object.entries(SMALL_BLOCKS))
    for (const dtype of DTYPES)
      overrideParameters(library, device, { kernel, dtype }, isOn ? parameters : null);
}

const seeds = fc.noBias(fc.integer({ min: 10_000, max: 2 ** 30 }));

/** Each dtype compiles kernels of its own, so only the full sweep takes them all. */
export const IS_FULL = process.env.WARPLINE_SWEEP === 'full';

function problems({ dtypes = DTYPES, least = 0, most, mostRows = most, mostCount = 4 }) {
  return fc
    .record({
      dtype: fc.noBias(fc.constantFrom(...(IS_FULL ? DTYPES : dtypes))),
      rows: lengths(mostRows > most ? mostRows / 16 : least, mostRows),
      cols: fc.option(lengths(least, most), { freq: mostRows > most ? 1e6 : 3 }),
      sides: lengths(1, Math.min(2 * most, 150)),
      count: fc.oneof(fc.constant(1), lengths(1, mostCount)),
      kind: seeds,
      layout: layouts,
      seed: seeds,
    })
    .map((draw) => ({ ...draw, cols: draw.cols ?? Math.min(draw.rows, most) }));
}

export const isRealGpu = ({ info }) => info.kind === 'gpu' && info.driver !== 'cpu';

/**
 * `count` draws of each method. With `mostRows`, the matrices are tall. `on` may pass over a device. Each shape is given
 * `turns` times, with other values and layouts.
 */
export function sweep(
  fixture,
  title,
  { count, methods = Object.keys(CHECKS), smallBlocks = false, turns = 1, on, ...range },
) {
  it.runIf(lapack).for(methods)(
    `%s passes LAPACK's tests on ${title}`,
    { timeout: 600_000 },
    async (method, { skip }) => {
      skip(on !== undefined && !on(fixture.device), 'it is for another kind of device');
      useSmallBlocks(fixture.device, smallBlocks);
      const property = fc.asyncProperty(problems(range), async (draw) => {
        for (let turn = 0; turn < turns; turn++) {
          const [seed, kind, layout] = [draw.seed + 100 * turn, draw.kind + turn, draw.layout + turn];
          await CHECKS[method](fixture.device, { ...draw, seed, kind, layout });
        }
      });
      const { seed, ...options } = draws(IS_FULL ? 4 * count : count);
      await fc.assert(property, { ...options, seed: seed + 1000 * (title + method).length });
    },
  );
}
