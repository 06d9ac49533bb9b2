import type { Entry } from '../parameters/format.js';
import table from './parameters.json' with { type: 'json' };

/** The parameters that these kernels have until a user tunes them. */
export const SHIPPED = table.entries as unknown as readonly Entry[];
