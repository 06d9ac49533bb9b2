/** `base.name` and `base[index]`. */
import type { Span } from '../../../ir/span.js';
import { I32, vectorOf, type VectorType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import type * as Syntax from '../syntax/tree.js';
import { cast } from './arithmetic.js';
import type { Context } from './context.js';
import { inOrder, lowerValue } from './expressions.js';
import { numeric, type Operand, type Value } from './operands.js';
import { advance, dereference, elementPlace, memberPlace, valueOf } from './places.js';
import { completeSize, isIntegerScalar, spell, type CRecord } from './types.js';
import { laneAt, pick, selectedLanes } from './vectors.js';

function selectLanes(base: Operand, lanes: readonly number[], span: Span): Operand {
  if (base.kind === 'value') return numeric(pick(base.expression, lanes), span);
  if (base.kind === 'nothing' || base.kind === 'indexedLane') return base;
  const { element } = base.type as VectorType;
  const type = lanes.length === 1 ? element : vectorOf(element, lanes.length);
  if (base.kind !== 'lanes') return { kind: 'lanes', type, vector: base, lanes, span };
  // A lane that does not exist stays one that does not.
  return { ...base, type, lanes: lanes.map((lane) => base.lanes[lane] ?? Infinity), span };
}

/** The indices that lead to a member of a struct or union. */
export function memberPath(type: CRecord, name: string, span: Span): readonly number[] {
  completeSize(type, span);
  return type.paths.get(name) ?? fail(`'${spell(type)}' has no member named '${name}'`, span);
}

export function selectMember(base: Operand, name: string, span: Span): Operand {
  const { type } = base;
  if (type.kind === 'vector') return selectLanes(base, selectedLanes(type, name, span), span);
  if (type.kind !== 'struct' || base.kind !== 'memory') {
    fail(`'${spell(type)}' has no members${type.kind === 'pointer' ? "; use '->' on a pointer" : ''}`, span);
  }
  return memberPath(type, name, span).reduce(
    (whole, index) => memberPlace(whole, (whole.type as CRecord).members![index]!, span),
    base,
  );
}

function checkIndex({ type, span }: Value): void {
  if (!isIntegerScalar(type)) fail(`an index must be an integer, not '${spell(type)}'`, span);
}

/** Indexing a vector is an extension, but one that the common compilers have. */
function selectLane(context: Context, base: Operand, type: VectorType, index: Value, span: Span): Operand {
  const { expression } = index;
  if (expression.kind === 'constant' && expression.value >= 0 && expression.value < type.length) {
    return selectLanes(base, [Number(expression.value)], span);
  }
  if (base.kind === 'memory') return elementPlace(base, type.element, expression, span);
  const lane = cast(I32, expression);
  if (base.kind === 'variable')
    return { kind: 'indexedLane', type: type.element, vector: base, index: lane, span };
  return numeric(laneAt(context, valueOf(context, base).expression, lane), span);
}

export function selectElement(context: Context, base: Operand, node: Syntax.Expression, span: Span): Operand {
  const { type } = base;
  if (type.kind === 'vector' || (type.kind === 'array' && base.kind === 'memory')) {
    const index = lowerValue(context, node);
    checkIndex(index);
    if (type.kind === 'vector') return selectLane(context, base, type, index, span);
    // Not through a pointer, which would forget that the array may be packed.
    if (base.kind === 'memory') return elementPlace(base, type.element, index.expression, span);
  }
  const sides = inOrder(context, [() => valueOf(context, base), () => lowerValue(context, node)], (lower) =>
    lower(),
  );
  const [pointer, index] = (type.kind === 'pointer' ? sides : sides.reverse()) as [Value, Value];
  if (pointer.type.kind !== 'pointer') fail(`'${spell(type)}' is not an array, a pointer or a vector`, span);
  checkIndex(index);
  completeSize(pointer.type.target.type, span);
  return dereference(pointer.type, advance(pointer.expression, index.expression), span);
}
