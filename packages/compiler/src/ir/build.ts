/** Constructors that work out a node's type. They check nothing and fold nothing but needless conversions. */
import type {
  Address,
  Axis,
  BinaryOperator,
  CompareOperator,
  Constant,
  Expression,
  Load,
  Read,
  Storage,
  Unary,
  Variable,
  WorkItemQuery,
} from './expressions.js';
import { roundFloat } from './formats.js';
import type { IntrinsicName } from './intrinsics.js';
import type { Span } from './span.js';
import type { Assign, Block, Declare, If, Store } from './statements.js';
import {
  alignmentOf,
  formatOf,
  maskOf,
  pointerTo,
  sameType,
  U32,
  vectorOf,
  type Field,
  type NumericType,
  type PointerType,
  type ScalarType,
  type Type,
  type ValueType,
  type VectorType,
} from './types.js';

/** A constant, wrapped or rounded into `type`. Integer types take whole numbers only. */
export function constant(type: ScalarType, value: number | bigint): Constant {
  if (type.category === 'bool') return { kind: 'constant', type, value: value ? 1 : 0 };
  if (type.category === 'float')
    return { kind: 'constant', type, value: roundFloat(formatOf(type), Number(value)) };
  const bits = type.size * 8;
  const wrapped =
    type.category === 'signed' ? BigInt.asIntN(bits, BigInt(value)) : BigInt.asUintN(bits, BigInt(value));
  return { kind: 'constant', type, value: bits === 64 ? wrapped : Number(wrapped) };
}

/** A constant in every lane of `type`. */
export function filled(type: NumericType, value: number | bigint): Expression {
  return type.kind === 'vector' ? splat(constant(type.element, value), type.length) : constant(type, value);
}

export function read(variable: Variable): Read {
  return { kind: 'read', type: variable.type, variable };
}

export function unary(operator: Unary['operator'], operand: Expression): Expression {
  return { kind: 'unary', type: operand.type as NumericType, operator, operand };
}

export function binary(operator: BinaryOperator, left: Expression, right: Expression): Expression {
  return { kind: 'binary', type: left.type as NumericType, operator, left, right };
}

export function compare(operator: CompareOperator, left: Expression, right: Expression): Expression {
  return { kind: 'compare', type: maskOf(left.type), operator, left, right };
}

export function select(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  return { kind: 'select', type: whenTrue.type, condition, whenTrue, whenFalse };
}

export function convert(type: ValueType, operand: Expression): Expression {
  return sameType(type, operand.type) ? operand : { kind: 'convert', type, operand };
}

export function bitcast(type: ValueType, operand: Expression): Expression {
  return sameType(type, operand.type) ? operand : { kind: 'bitcast', type, operand };
}

export function intrinsic(
  name: IntrinsicName,
  operands: readonly Expression[],
  type = operands[0]!.type as NumericType,
): Expression {
  return { kind: 'intrinsic', type, name, operands };
}

export function splat(operand: Expression, length: number): Expression {
  return { kind: 'splat', type: vectorOf(operand.type as ScalarType, length), operand };
}

/** A vector of the given scalars, or the scalar itself when there is one. */
export function construct(operands: readonly Expression[]): Expression {
  const first = operands[0]!;
  if (operands.length === 1) return first;
  return { kind: 'construct', type: vectorOf(first.type as ScalarType, operands.length), operands };
}

export function swizzle(operand: Expression, lanes: readonly number[]): Expression {
  const { element } = operand.type as VectorType;
  return {
    kind: 'swizzle',
    type: lanes.length === 1 ? element : vectorOf(element, lanes.length),
    operand,
    lanes,
  };
}

/** One lane of a vector, or a scalar itself. */
export function lane(operand: Expression, index: number): Expression {
  return operand.type.kind === 'vector' ? swizzle(operand, [index]) : operand;
}

export function insert(vector: Expression, index: number, value: Expression): Expression {
  return { kind: 'insert', type: vector.type as VectorType, vector, lane: index, value };
}

export function address(storage: Storage, addressBytes: 4 | 8): Address {
  return { kind: 'address', type: pointerTo(storage.type, storage.space, addressBytes), storage };
}

/** The same address, pointing at `pointee`. */
export function retarget(pointer: Expression, pointee: Type): Expression {
  return bitcast({ ...(pointer.type as PointerType), pointee }, pointer);
}

export function offset(pointer: Expression, index: Expression): Expression {
  return { kind: 'offset', type: pointer.type as PointerType, pointer, index };
}

export function member(pointer: Expression, field: Field): Expression {
  return { kind: 'member', type: { ...(pointer.type as PointerType), pointee: field.type }, pointer, field };
}

export function load(pointer: Expression, span: Span, alignment?: number): Load {
  const type = (pointer.type as PointerType).pointee as ValueType;
  return { kind: 'load', type, pointer, alignment: alignment ?? alignmentOf(type), volatile: false, span };
}

export function workItem(query: WorkItemQuery, axis: Axis = 0): Expression {
  return { kind: 'workItem', type: U32, query, axis };
}

export function declare(variable: Variable, value: Expression | undefined, span: Span): Declare {
  return { kind: 'declare', variable, value, span };
}

export function assign(variable: Variable, value: Expression, span: Span): Assign {
  return { kind: 'assign', variable, value, span };
}

export function store(pointer: Expression, value: Expression, span: Span, alignment?: number): Store {
  return {
    kind: 'store',
    pointer,
    value,
    alignment: alignment ?? alignmentOf(value.type),
    volatile: false,
    span,
  };
}

export function branch(condition: Expression, then: Block, otherwise: Block, span: Span): If {
  return { kind: 'if', condition, then, otherwise, span };
}
