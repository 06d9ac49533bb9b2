/**
 * Rewrites accesses in terms of the array that was chosen for their storage.
 *
 * Assumes resolved pointers and 32-bit lanes. Guarantees that each load, store and atomic is of one whole element
 * or one scalar of its array, and that no atomic is of a float.
 */
import * as build from '../../ir/build.js';
import type { Access, Expression, Load } from '../../ir/expressions.js';
import type { Atomic, Block, Statement, Store } from '../../ir/statements.js';
import { mapOperands, rewrite, type Emitter } from '../../ir/traverse.js';
import { elementOf, F32, lanesOf, U32, vectorOf, withElement, type NumericType } from '../../ir/types.js';
import { locate } from '../resolve-pointers.js';
import { wholeLanes, type ArrayLayout, type ArrayLayouts } from './array-layout.js';

/** The same access, of the scalar at `index`. */
function laneAccess<Node extends Access>(node: Node, { scalar }: ArrayLayout, index: number): Node {
  const pointer = build.offset(build.retarget(node.pointer, scalar), build.constant(U32, index));
  return { ...node, pointer, alignment: 4 };
}

/** The pointer with the loads in its index done once, so that it can be used again after a store. */
function pinned(node: Expression, before: Emitter): Expression {
  return node.kind === 'load'
    ? before.share(node, 'index')
    : mapOperands(node, (each) => pinned(each, before));
}

function fitLoad(node: Load, layout: ArrayLayout): Expression {
  const type = node.type as NumericType;
  const lanes = Array.from({ length: lanesOf(type) }, (_, index) => index);
  if (layout.lanes === 1 || wholeLanes({ ...node, type }) !== layout.lanes) {
    const scalars = lanes.map((index) => ({ ...laneAccess(node, layout, index), type: layout.scalar }));
    return build.bitcast(type, build.construct(scalars));
  }
  const element = vectorOf(layout.scalar, layout.lanes);
  const whole = { ...node, type: element, pointer: build.retarget(node.pointer, element) };
  return build.bitcast(type, lanes.length === layout.lanes ? whole : build.swizzle(whole, lanes));
}

function fitStore(node: Store, layout: ArrayLayout, before: Emitter): Statement | Block {
  const type = withElement(node.value.type, layout.scalar);
  const value = build.bitcast(type, node.value);
  if (type.kind === 'scalar' || (layout.lanes > 1 && wholeLanes({ ...node, type }) === layout.lanes)) {
    return { ...node, pointer: build.retarget(node.pointer, type), value };
  }
  const target = { ...node, pointer: pinned(node.pointer, before) };
  const shared = before.share(value);
  return Array.from({ length: type.length }, (_, lane) => ({
    ...laneAccess(target, layout, lane),
    value: build.lane(shared, lane),
  }));
}

/** A float addition, or a signed minimum or maximum in a `u32` array: retried until no work-item came between. */
function updateByRetrying(node: Atomic, pointer: Expression, before: Emitter): Expression {
  const { operator, span } = node;
  const operand = before.share(node.operands[1]!, 'operand');
  const expected = { name: 'expected', type: U32 };
  const found = { name: 'found', type: U32 };
  const current = build.bitcast(operand.type, build.read(expected));
  const updated =
    operator === 'min' || operator === 'max'
      ? build.intrinsic(operator, [current, operand])
      : build.binary('+', current, operand);
  const operands = [pointer, build.read(expected), build.bitcast(U32, updated)];
  const swapped = build.compare('==', build.read(found), build.read(expected));
  before.emit(build.declare(expected, build.load(pointer, span), span));
  before.emit({
    kind: 'loop',
    body: [
      { kind: 'atomic', operator: 'compareExchange', operands, result: found, span },
      build.branch(swapped, [{ kind: 'break', span }], [], span),
      build.assign(expected, build.read(found), span),
    ],
    continuing: [],
    span,
  });
  return build.read(expected);
}

function fitAtomic(node: Atomic, { scalar }: ArrayLayout, before: Emitter): Statement | Block {
  const [original, ...values] = node.operands as [Expression, Expression, ...Expression[]];
  const type = elementOf(values[0].type as NumericType);
  if (type === scalar) return node;
  const pointer = build.retarget(pinned(original, before), scalar);
  const ordered = node.operator === 'min' || node.operator === 'max';
  let old: Expression;
  if (ordered || (type === F32 && node.operator === 'add')) old = updateByRetrying(node, pointer, before);
  else {
    const result = node.result && { name: 'old', type: scalar };
    before.emit({
      ...node,
      operands: [pointer, ...values.map((value) => build.bitcast(scalar, value))],
      result,
    });
    if (!result) return [];
    old = build.read(result);
  }
  return node.result ? build.declare(node.result, build.bitcast(type, old), node.span) : [];
}

export function fitAccesses(block: Block, layouts: ArrayLayouts): Block {
  const layoutAt = (pointer: Expression): ArrayLayout => layouts.get(locate(pointer).storage)!;
  return rewrite(block, {
    expression: (node) => (node.kind === 'load' ? fitLoad(node, layoutAt(node.pointer)) : node),
    statement: (node, before) => {
      if (node.kind === 'store') return fitStore(node, layoutAt(node.pointer), before);
      return node.kind === 'atomic' ? fitAtomic(node, layoutAt(node.operands[0]!), before) : node;
    },
  });
}
