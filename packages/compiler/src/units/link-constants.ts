/** Joins each `extern` object to the constant data of another unit that it stands for. */
import { Context, type Meaning, type Unit } from '../front/c/check/context.js';
import type { Operand } from '../front/c/check/operands.js';
import { createStorage, retarget, storagePlace } from '../front/c/check/places.js';
import { arrayType, spell, type CType, type Qualified } from '../front/c/check/types.js';
import { fail } from '../front/c/errors.js';
import type { Span } from '../ir/span.js';
import { compatible } from './compatible.js';

/** An `extern` array may leave its length to the definition. */
function withLength(type: CType, length: number | undefined, span: Span): CType {
  return type.kind === 'array' && !type.length ? arrayType(type.element, length, span) : type;
}

/** The definition, with the types of the unit that uses it. */
function seenAs(declared: CType, operand: Operand, span: Span): Operand {
  if (operand.kind === 'value' && declared.kind === 'pointer')
    return { ...operand, type: declared, expression: retarget(operand.expression, declared.target.type) };
  if (operand.kind !== 'memory') return operand;
  const type = withLength(declared, 'length' in operand.type ? operand.type.length : undefined, span);
  return { ...operand, type, pointer: retarget(operand.pointer, type) };
}

/** `definitions` are what the name means in each unit that exports it. */
export function importConstant(
  name: string,
  declared: Qualified,
  definitions: readonly Meaning[],
  span: Span,
): Meaning {
  const [definition] = definitions;
  if (!definition) fail(`'${name}' is declared but never defined`, span);
  if (definitions.length > 1)
    fail(`'${name}' is defined in ${definitions.length} units; make the others static`, span);
  if (definition.kind !== 'object') return definition;
  const { operand } = definition;
  if (!compatible(declared.type, operand.type))
    fail(`'${name}' is declared as '${spell(declared.type)}', but defined as '${spell(operand.type)}'`, span);
  return { kind: 'object', operand: seenAs(declared.type, operand, span) };
}

/** Stands for a constant that a later link will supply, so that its uses can be checked. It never runs. */
export function assumeConstant(unit: Unit, name: string, declared: Qualified, span: Span): Meaning {
  const object: Qualified = { ...declared, type: withLength(declared.type, 1, span), space: 'constant' };
  const storage = createStorage(name, object, span);
  return { kind: 'object', operand: storagePlace(new Context(unit, span), storage, object, span) };
}
