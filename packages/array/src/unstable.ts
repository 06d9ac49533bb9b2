/** What our libraries on arrays share with this one. Nothing here is promised to stay. */
export { Call, checkArray, overlap, RESULT_OPTIONS } from './call.js';
export type { ComplexOf, RealOf } from './dtypes.js';
export { copyElements, fillElements } from './elementwise/copy.js';
export { runOf } from './host-access.js';
export * from './layout.js';
export { viewOf } from './nd-array.js';
export { unscoped } from './scope.js';
