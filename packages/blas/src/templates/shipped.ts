import { MAP, passOverStrangers, REDUCE, type Entry } from '@warpline/kit';
import table from './parameters.json' with { type: 'json' };

/** The parameters that these kernels have until a user tunes them. */
export const SHIPPED = table.entries as unknown as readonly Entry[];

const KERNELS = [MAP.name, REDUCE.name, ...SHIPPED.map(({ kernel }) => kernel)];

/** Warns, once, of each of the user's tuning results that names no kernel. */
export function checkTunedNames(): void {
  passOverStrangers('', KERNELS);
}
