/** IEEE 754's binary64 in 32-bit integers, written in OpenCL C and compiled on first use. */
import { parseProgram } from '../../front/c/index.js';
import type { FunctionDefinition } from '../../ir/statements.js';
import { ARITHMETIC } from './arithmetic.js';
import { CONVERSIONS } from './conversions.js';
import { PARTS } from './parts.js';

let parsed: ReadonlyMap<string, FunctionDefinition> | undefined;

/** The function only moves or bitcasts a `double`. */
export function emulationDefinition(name: string): FunctionDefinition {
  parsed ??= parseProgram(PARTS + ARITHMETIC + CONVERSIONS, {
    name: '<library>',
    profile: { addressBits: 32, features: ['f64'] },
  }).functions;
  return parsed.get(name)!;
}
