/** The library's functions, in the form in which a pass may bring them into a kernel. */
import type { IntrinsicName } from '../ir/intrinsics.js';
import type { FunctionDefinition } from '../ir/statements.js';
import type { ScalarType, VectorType } from '../ir/types.js';
import { libraryDefinition } from '../library/index.js';
import { inlineCalls } from './inline.js';
import { scalarize } from './scalarize.js';

const flattened = new WeakMap<FunctionDefinition, FunctionDefinition>();

/** With no calls, and no vectors but those kept. Each function is always asked for with the same `keep`. */
export function flatten(
  definition: FunctionDefinition,
  keep: (type: VectorType) => boolean,
): FunctionDefinition {
  if (!flattened.has(definition))
    flattened.set(definition, {
      ...definition,
      body: scalarize(
        inlineCalls(definition.body, () => true),
        keep,
      ),
    });
  return flattened.get(definition)!;
}

function lookUp(name: string, keepVectors: boolean): FunctionDefinition | undefined {
  const definition = libraryDefinition(name);
  return definition && flatten(definition, () => keepVectors);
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
