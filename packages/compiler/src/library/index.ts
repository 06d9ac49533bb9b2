/** The built-ins that a target may lack, written once in OpenCL C and compiled on first use. */
import { parseProgram } from '../front/c/index.js';
import type { IntrinsicName } from '../ir/intrinsics.js';
import type { FunctionDefinition } from '../ir/statements.js';
import type { ScalarType } from '../ir/types.js';
import { inlineCalls } from '../passes/inline.js';
import { scalarize } from '../passes/scalarize.js';
import { sourceOf } from './sources.js';

const compiled = new Map<string, FunctionDefinition | undefined>();

function compile(name: string, keepVectors: boolean): FunctionDefinition | undefined {
  const isDouble = name.endsWith('_f64');
  const source = sourceOf(name, isDouble ? 'f64' : 'f32');
  if (source === '') return undefined;
  const program = parseProgram(source, {
    name: '<library>',
    profile: { addressBits: 32, features: [isDouble ? 'f64' : 'f16'] },
  });
  const definition = program.functions.get(name)!;
  const flat = inlineCalls(definition.body, () => true);
  return { ...definition, body: scalarize(flat, () => keepVectors) };
}

function lookUp(name: string, keepVectors: boolean): FunctionDefinition | undefined {
  if (!compiled.has(name)) compiled.set(name, compile(name, keepVectors));
  return compiled.get(name);
}

/**
 * The function for an operation whose first operand has the given type. It holds only scalars, uses no memory and
 * makes no calls, but may use other intrinsics.
 */
export function libraryFunction(
  operation: IntrinsicName | 'rounded_quotient' | 'rounded_root',
  type: ScalarType,
): FunctionDefinition | undefined {
  return lookUp(`${operation}_${type.name}`, false);
}

/** The function for an operation on a 64-bit integer type. The unsigned one serves where the sign does not matter. */
export function pairFunction(operation: string, type: ScalarType): FunctionDefinition {
  return lookUp(`${operation}_${type.name}`, true) ?? lookUp(`${operation}_u64`, true)!;
}
