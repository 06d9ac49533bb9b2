/** This package, as the tuner and the `warpline` command see it. Nothing here is promised to stay. */
import type { Library } from '@warpline/kit';
import { FLOAT_DTYPES } from '../frame/operands.js';
import { DIRECT_ROUTINES, DIRECT_WORKLOADS } from './direct-methods.js';
import { REDUCTION_WORKLOAD, SPECTRAL_ROUTINES } from './spectral-methods.js';

const LINALG: Library = {
  prefix: 'linalg/',
  dtypes: FLOAT_DTYPES,
  workloads: [...DIRECT_WORKLOADS, REDUCTION_WORKLOAD],
  routines: { ...DIRECT_ROUTINES, ...SPECTRAL_ROUTINES },
};

export default LINALG;
