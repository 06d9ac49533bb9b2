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
import { retried } from '../atomics.js';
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

function fitAtomic(node: Atomic, { scalar }: ArrayLayout, before: Emitter): Statement | Block {
  const [original, ...values] = node.operands as [Expression, Expression, ...Expression[]];
  const type = elementOf(values[0].type as NumericType);
  if (type === scalar) return node;
  const pointer = pinned(original, before);
  if (node.operator === 'min' || node.operator === 'max' || (type === F32 && node.operator === 'add'))
    return retried({ ...node, operands: [pointer, before.share(values[0], 'operand')] });
  const result = node.result && { name: 'old', type: scalar };
  const operands = [build.retarget(pointer, scalar), ...values.map((value) => build.bitcast(scalar, value))];
  before.emit({ ...node, operands, result });
  return result ? build.declare(node.result, build.bitcast(type, build.read(result)), node.span) : [];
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
