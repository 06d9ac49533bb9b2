/** The tables of complex numbers that kernels read. Each is described by plain data, which is also its key in the cache. */
import { productOf } from '../factors.js';
import type { TwiddleRows } from '../kernel/tile.js';
import { fillChirpSpectrum } from './chirp-spectrum.js';
import { fillChirp, fillTwoLevels, setRoot, twoLevelLength, type Floats } from './roots.js';

export type Table =
  /** Those between the stages of one kernel. */
  | { readonly kind: 'twiddles'; readonly stages: readonly TwiddleRows[] }
  /** The powers of one root for the exponents below `reach`. With `bits` they are in two levels. */
  | { readonly kind: 'roots'; readonly order: number; readonly reach: number; readonly bits?: number }
  /** Zeros follow the first `count`. */
  | { readonly kind: 'chirp'; readonly count: number; readonly length: number }
  | { readonly kind: 'spectrum'; readonly count: number; readonly digits: readonly number[] };

function fillTwiddles(values: Floats, stages: readonly TwiddleRows[]): void {
  for (const { start, order, count, powers, indexStride, powerStride } of stages) {
    powers.forEach((power, row) => {
      for (let index = 0; index < count; index++)
        setRoot(values, start + row * powerStride + index * indexStride, power * index, order);
    });
  }
}

/** Interleaved, and rounded from f64. */
export function valuesOf(table: Table, real: 'f32' | 'f64'): Floats {
  const make = (length: number, fill: (values: Floats) => void): Floats => {
    const values = new (real === 'f32' ? Float32Array : Float64Array)(2 * length);
    fill(values);
    return values;
  };
  switch (table.kind) {
    case 'twiddles': {
      const { start, count, powers } = table.stages.at(-1)!;
      return make(start + count * powers.length, (values) => fillTwiddles(values, table.stages));
    }
    case 'roots': {
      const { order, reach, bits } = table;
      const length = bits === undefined ? reach : twoLevelLength(reach, bits);
      return make(length, (values) => fillTwoLevels(values, order, bits ?? Infinity));
    }
    case 'chirp':
      return make(table.length, (values) => fillChirp(values, table.count));
    case 'spectrum':
      return make(productOf(table.digits), (values) => fillChirpSpectrum(values, table.count, table.digits));
  }
}
