/** Works out the types that specifiers and declarators spell, and declares the tags and enumerators in them. */
import { constant } from '../../../ir/build.js';
import { I32, I64, integerOf, U32, U64, type ScalarType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import { MAX_ALIGNMENT } from '../limits.js';
import type * as Syntax from '../syntax/tree.js';
import type { Context } from './context.js';
import { integerConstant, typeOf } from './expressions.js';
import { numeric } from './operands.js';
import { isPacked, resolveRecord } from './records.js';
import { arrayType, pointerType, sameCType, type CType, type Qualified } from './types.js';

/** That of `long16`, which is what `aligned` means with no operand. */
const LARGEST_NATURAL_ALIGNMENT = 128;

export function alignmentAttribute(context: Context, attributes: readonly Syntax.Attribute[]): number {
  let largest = 0;
  for (const { name, operands, span } of attributes) {
    if (name !== 'aligned') continue;
    const bytes = operands[0]
      ? Number(integerConstant(context, operands[0], 'an alignment'))
      : LARGEST_NATURAL_ALIGNMENT;
    if (bytes < 1 || bytes > MAX_ALIGNMENT || bytes & (bytes - 1)) {
      fail(`an alignment must be a power of two up to ${MAX_ALIGNMENT}, not ${bytes}`, span);
    }
    largest = Math.max(largest, bytes);
  }
  return largest;
}

function aligned(context: Context, qualified: Qualified, attributes: readonly Syntax.Attribute[]): Qualified {
  const alignment = alignmentAttribute(context, attributes);
  return alignment > (qualified.alignment ?? 0) ? { ...qualified, alignment } : qualified;
}

function resolveEnum(context: Context, { tag, enumerators, attributes, span }: Syntax.EnumSpecifier): CType {
  if (!enumerators) {
    const known = context.scope.find(`enum ${tag}`);
    return known?.kind === 'type' ? known.type.type : fail(`'enum ${tag}' has not been defined`, span);
  }
  let next = 0n;
  let [least, most] = [0n, 0n];
  for (const { name, value, span } of enumerators) {
    if (value) next = integerConstant(context, value, 'an enumerator');
    const enumerator = [I32, U32, I64, U64]
      .map((type) => constant(type, next))
      .find((candidate) => BigInt(candidate.value) === next);
    if (!enumerator) fail(`the value of '${name}' is too large for any integer type`, span);
    context.define(name, { kind: 'object', operand: numeric(enumerator, span) }, span);
    if (next < least) least = next;
    if (next > most) most = next;
    next++;
  }
  const holds = (type: ScalarType): boolean =>
    [least, most].every((end) => BigInt(constant(type, end).value) === end);
  const type =
    (isPacked(attributes) ? [1, 2, 4] : [4]).map((size) => integerOf(size, least < 0n)).find(holds) ??
    integerOf(8, least < 0n);
  if (tag) context.define(`enum ${tag}`, { kind: 'type', type: { type } }, span);
  return type;
}

export function resolveSpecifiers(
  context: Context,
  { base, qualifiers, attributes, span }: Syntax.Specifiers,
): Qualified {
  let named: Qualified;
  if (base.kind === 'named') {
    const meaning = context.scope.find(base.name);
    if (meaning?.kind === 'refused') throw meaning.error;
    named = meaning?.kind === 'type' ? meaning.type : fail(`'${base.name}' is not a type here`, span);
  } else if (base.kind === 'typeof') {
    // Without its address space, so that `__typeof__(buffer[i]) copy` is an ordinary variable.
    const operand = typeOf(context, base.operand);
    named = { type: operand.type, const: operand.const, volatile: operand.volatile };
  } else named = { type: base.kind === 'enum' ? resolveEnum(context, base) : resolveRecord(context, base) };
  if (named.space && qualifiers.space && named.space !== qualifiers.space) {
    fail(`a type cannot be both ${named.space} and ${qualifiers.space}`, span);
  }
  return aligned(context, { ...named, ...qualifiers }, attributes);
}

function arrayLength(context: Context, node: Syntax.Expression): number {
  const length = integerConstant(context, node, "an array's length");
  return length > 0n ? Number(length) : fail(`an array's length must be positive, not ${length}`, node.span);
}

/** The type of an object. `derivations` are those of the declarator that the caller has not dealt with. */
export function resolveDeclarator(
  context: Context,
  base: Qualified,
  { span, attributes, derivations: all }: Syntax.Declarator,
  derivations = all,
): Qualified {
  let qualified = base;
  for (const derivation of derivations) {
    if (derivation.kind === 'function') fail('OpenCL C has no function pointers or function types', span);
    if (derivation.kind === 'pointer') {
      qualified = { ...derivation.qualifiers, type: pointerType(qualified, context.unit.addressBytes, span) };
    } else {
      const length = derivation.length && arrayLength(context, derivation.length);
      qualified = { ...qualified, type: arrayType(qualified.type, length, span) };
    }
  }
  return aligned(context, qualified, attributes);
}

export function resolveTypeName(context: Context, { specifiers, declarator }: Syntax.TypeName): Qualified {
  return resolveDeclarator(context, resolveSpecifiers(context, specifiers), declarator);
}

export function defineTypedef(
  context: Context,
  name: string,
  qualified: Qualified,
  { span }: Syntax.Declarator,
): void {
  const { type } = qualified;
  const earlier = context.scope.own(name);
  if (earlier?.kind === 'type' && sameCType(earlier.type.type, type)) return;
  if (type.kind === 'struct' && type.ir.name === 'anonymous') type.spelling = type.ir.name = name;
  context.define(name, { kind: 'type', type: qualified }, span);
}
