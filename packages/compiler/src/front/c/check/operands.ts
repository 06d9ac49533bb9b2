/** What checking an expression gives: a value, a place that holds one, or nothing. */
import type { Expression, Variable } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import { VOID, type NumericType, type VoidType } from '../../../ir/types.js';
import type { CType, CValueType, Qualified } from './types.js';

export interface Value {
  readonly kind: 'value';
  readonly type: CValueType;
  readonly expression: Expression;
  readonly span: Span;
}

export interface Nothing {
  readonly kind: 'nothing';
  readonly type: VoidType;
  readonly span: Span;
}

interface PlaceBase extends Qualified {
  readonly span: Span;
  /** The value of a constant, which reading it gives at once. */
  readonly known?: Expression;
}

export interface VariablePlace extends PlaceBase {
  readonly kind: 'variable';
  readonly type: CValueType;
  readonly variable: Variable;
}

/** Every array and struct is one of these, also one that a call returns. */
export interface MemoryPlace extends PlaceBase {
  readonly kind: 'memory';
  readonly type: CType;
  readonly pointer: Expression;
  readonly alignment: number;
}

/** The `hi` and `odd` halves of a three-lane vector name a fourth lane, which does not exist. */
export interface LanesPlace extends PlaceBase {
  readonly kind: 'lanes';
  readonly type: NumericType;
  readonly vector: VariablePlace | MemoryPlace;
  readonly lanes: readonly number[];
}

/** `vector[index]`, where the index is known only at run time. */
export interface IndexedLanePlace extends PlaceBase {
  readonly kind: 'indexedLane';
  readonly type: NumericType;
  readonly vector: VariablePlace;
  readonly index: Expression;
}

export type Place = VariablePlace | MemoryPlace | LanesPlace | IndexedLanePlace;
export type Operand = Value | Nothing | Place;

export function typed(type: CValueType, expression: Expression, span: Span): Value {
  return { kind: 'value', type, expression, span };
}

/** The C type of a number is its IR type. */
export function numeric(expression: Expression, span: Span): Value {
  return typed(expression.type as NumericType, expression, span);
}

export function nothing(span: Span): Nothing {
  return { kind: 'nothing', type: VOID, span };
}
