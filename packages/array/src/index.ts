export type { ResultOptions, StreamOption } from './call.js';
export type { RealDtype } from './dtypes.js';
export { abs, complex, conj, imag, multiply, real } from './elementwise/complex.js';
export { arange, eye, full, zeros } from './elementwise/filled.js';
export { astype, map } from './elementwise/map.js';
export { array, asArray, copy } from './making.js';
export { bincount } from './move/bincount.js';
export { compress } from './move/compress.js';
export { concat } from './move/concat.js';
export { put, scatterAdd } from './move/scatter.js';
export { take } from './move/take.js';
export { NdArray, type Item } from './nd-array.js';
export { searchsorted } from './order/searchsorted.js';
export { argsort, sort } from './order/sort.js';
export { topK } from './order/top-k.js';
export { createRandom, type Random } from './random/random.js';
export {
  all,
  any,
  argmax,
  argmin,
  max,
  mean,
  min,
  prod,
  reduce,
  sum,
  variance,
} from './reduce/reductions.js';
export { cumulativeSum, scan } from './scan/scans.js';
export { scope } from './scope.js';
export type { Slice } from './views.js';
