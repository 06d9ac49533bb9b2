export type { ResultOptions, StreamOption } from './call.js';
export { array, asArray, copy } from './making.js';
export { NdArray, type Item } from './nd-array.js';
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
export type { AxisOptions, IdentityOptions, ReductionOptions } from './reduce/reductions.js';
export { cumulativeSum, scan, type ScanOptions } from './scan/scans.js';
