export type { ResultOptions, StreamOption } from './call.js';
export { abs, complex, conj, imag, multiply, real } from './elementwise/complex.js';
export { arange, eye, full, zeros } from './elementwise/filled.js';
export { astype, map } from './elementwise/map.js';
export type { RealDtype } from './elementwise/operands.js';
export { array, asArray, copy } from './making.js';
export { bincount, type BincountOptions } from './move/bincount.js';
export { compress } from './move/compress.js';
export { concat, type ConcatOptions } from './move/concat.js';
export type { IndexDtype } from './move/indices.js';
export { put, scatterAdd, type ScatterOptions } from './move/scatter.js';
export { take, type TakeOptions } from './move/take.js';
export { NdArray, type Item } from './nd-array.js';
export type { OrderedDtype } from './order/ordering.js';
export { searchsorted, type SearchOptions } from './order/searchsorted.js';
export { argsort, sort, type SortOptions } from './order/sort.js';
export { topK } from './order/top-k.js';
export { createRandom, type Random } from './random/random.js';
export { scope } from './scope.js';
export type { Slice } from './views.js';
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
export type { AxisOptions, IdentityOptions } from './reduce/reductions.js';
export { cumulativeSum, scan, type ScanOptions } from './scan/scans.js';
