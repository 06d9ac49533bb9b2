export {
  checkCallback,
  checkChoice,
  checkCount,
  checkDevice,
  checkInteger,
  hasDtype,
  invalid,
  namesOf,
  requireDtype,
  show,
  streamOf,
} from './checks.js';
export { Executor, type Job, type Run } from './executor.js';
export { forgetGraphs, runOrReplay } from './kept-graphs.js';
export { findMeeting, latticeOf, meet, type Axis, type Lattice } from './operands/lattice.js';
export * from './operands/scalar.js';
export * from './operands/stored-vector.js';
export type { Entry } from './parameters/format.js';
export { everySetFor, parametersFor, passOverStrangers } from './parameters/lookup.js';
export { groupFlaw, powersOfTwo, type Parameters, type Tunable } from './parameters/tunable.js';
export { precisionOf, type Precision } from './precision.js';
export { typeNameOf } from './prelude.js';
export { ratesOf, type Rates } from './rates.js';
export * from './templates/map.js';
export * from './templates/reduce.js';
export * from './templates/snippets.js';
export * from './templates/template.js';
export { Bench } from './tuning/bench.js';
export * from './tuning/cache.js';
export type { Library, Problem, Workload } from './tuning/library.js';
export * from './tuning/parameters.js';
export * from './tuning/results.js';
export * from './tuning/tune.js';
export { hash, type Workspace } from './tuning/workspace.js';
