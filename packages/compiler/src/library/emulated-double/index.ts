/** IEEE 754's binary64 in 32-bit integers, written in OpenCL C and compiled on first use. */
import { parseProgram } from '../../front/c/index.js';
import type { FunctionDefinition } from '../../ir/statements.js';
import { inlineCalls } from '../../passes/inline.js';
import { scalarize } from '../../passes/scalarize.js';
import { ARITHMETIC } from './arithmetic.js';
import { CONVERSIONS } from './conversions.js';
import { PARTS } from './parts.js';

let parsed: ReadonlyMap<string, FunctionDefinition> | undefined;
const flattened = new Map<string, FunctionDefinition>();

/** The function makes no calls, and only moves or bitcasts a `double`. Its 64-bit integers are scalars. */
export function emulationFunction(name: string): FunctionDefinition {
  if (!flattened.has(name)) {
    parsed ??= parseProgram(PARTS + ARITHMETIC + CONVERSIONS, {
      name: '<library>',
      profile: { addressBits: 32, features: ['f64'] },
    }).functions;
    const definition = parsed.get(name)!;
    const flat = inlineCalls(definition.body, () => true);
    flattened.set(name, { ...definition, body: scalarize(flat, ({ element }) => element.size === 4) });
  }
  return flattened.get(name)!;
}
