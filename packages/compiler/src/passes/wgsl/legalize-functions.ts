/**
 * Fits functions to WGSL's rules.
 *
 * Assumes numeric results. Guarantees that no parameter is assigned, and that a function with a result ends in `return`.
 */
import * as build from '../../ir/build.js';
import type { Block } from '../../ir/statements.js';
import { mapFunctions } from '../../ir/traverse.js';
import type { NumericType } from '../../ir/types.js';
import { assignedIn } from '../mentions.js';

export function legalizeFunctions(block: Block): Block {
  return mapFunctions(block, (definition) => {
    const { result, span } = definition;
    const body = [...definition.body];
    const assigned = assignedIn(body);
    const parameters = definition.parameters.map((variable) => {
      if (!assigned.has(variable)) return variable;
      const parameter = { ...variable, name: `${variable.name}_in` };
      body.unshift(build.declare(variable, build.read(parameter), span));
      return parameter;
    });
    if (result && body.at(-1)?.kind !== 'return')
      body.push({ kind: 'return', value: build.filled(result as NumericType, 0), span });
    return { ...definition, parameters, body };
  });
}
