/** What a built-in is, and how it reads its arguments. */
import { read } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import type { Atomic, Collective, Print } from '../../../ir/statements.js';
import { BOOL, F32, I32, type NumericType } from '../../../ir/types.js';
import type { Context } from '../check/context.js';
import { coerce, commonType } from '../check/conversions.js';
import type { MemoryPlace, Value } from '../check/operands.js';
import { dereference } from '../check/places.js';
import { isFloat, spell } from '../check/types.js';
import { fail } from '../errors.js';

export interface Builtin {
  readonly arity: number | 'any';
  /** Emits what the call does, and returns its value if it has one. */
  readonly expand: (call: BuiltinCall) => Expression | void;
}

/** A family's built-ins by name. */
export type Builtins = Readonly<Record<string, Builtin>>;

/** The types that the specification's `gentype` stands for. */
export type Domain = 'float' | 'integer' | 'any';

type Unlocated<Node> = Node extends unknown ? Omit<Node, 'span' | 'result'> : never;

export class BuiltinCall {
  readonly context: Context;
  readonly name: string;
  readonly operands: readonly Value[];
  readonly span: Span;

  constructor(context: Context, name: string, operands: readonly Value[], span: Span) {
    this.context = context;
    this.name = name;
    this.operands = operands;
    this.span = span;
  }

  mismatch(reason: string): never {
    const types = this.operands.map(({ type }) => spell(type)).join(', ');
    fail(`cannot call ${this.name}(${types}): ${reason}`, this.span);
  }

  /** The type of an argument that must be a scalar or a vector. */
  typeOf(index: number): NumericType {
    const { type } = this.operands[index]!;
    if (type.kind === 'pointer') this.mismatch(`argument ${index + 1} cannot be a pointer`);
    return type === BOOL ? I32 : type;
  }

  /** An argument, converted as by assignment. */
  argument(index: number, type: NumericType = this.typeOf(index)): Expression {
    return coerce(this.context, type, this.operands[index]!);
  }

  /** The first `count` arguments, converted to one type. Where overloads would be ambiguous, C's conversions decide. */
  unified(domain: Domain, count = this.operands.length): Expression[] {
    let type = this.typeOf(0);
    for (let index = 1; index < count; index++) {
      const next = this.typeOf(index);
      if (next !== type) type = commonType(type, next) ?? this.mismatch('the arguments must have one type');
    }
    if (domain === 'float' && !isFloat(type))
      type = type.kind === 'scalar' ? F32 : this.mismatch('it takes floating-point values');
    if (domain === 'integer' && isFloat(type)) this.mismatch('it takes integers');
    return Array.from({ length: count }, (_, index) => this.argument(index, type));
  }

  /** What a pointer argument points at. */
  pointee(index: number, access: 'read' | 'write'): MemoryPlace {
    const { type, expression } = this.operands[index]!;
    if (type.kind !== 'pointer') this.mismatch(`argument ${index + 1} must be a pointer`);
    if (access === 'write' && type.ir.space === 'constant') this.mismatch('constant memory is read-only');
    if (access === 'write' && type.target.const) {
      this.context.unit.warn(`${this.name} writes through a '${spell(type)}'`, this.span);
    }
    return dereference(type, expression, this.span);
  }

  share(value: Expression, name?: string): Expression {
    return this.context.share(value, name);
  }

  /** Emits a statement that yields a value of `type`. */
  yielding(statement: Unlocated<Atomic | Collective | Print>, type: NumericType): Expression {
    const result = this.context.fresh(`${this.name}_result`, type);
    this.context.emit({ ...statement, result, span: this.span });
    return read(result);
  }
}

export function builtin(arity: Builtin['arity'], expand: Builtin['expand']): Builtin {
  return { arity, expand };
}

type Formula = (call: BuiltinCall, x: Expression, y: Expression, z: Expression) => Expression;

/** A built-in whose arguments have one type. The formula uses each of them once. */
export function generic(domain: Domain, arity: number, formula: Formula): Builtin {
  return builtin(arity, (call) =>
    formula(call, ...(call.unified(domain) as [Expression, Expression, Expression])),
  );
}

/** As `generic`, for a formula that may repeat its arguments. */
export function repeating(domain: Domain, arity: number, formula: Formula): Builtin {
  return builtin(arity, (call) => {
    const operands = call.unified(domain).map((operand) => call.share(operand));
    return formula(call, ...(operands as [Expression, Expression, Expression]));
  });
}

/** One built-in for each name. */
export function family<Name extends string>(
  names: readonly Name[],
  define: (name: Name) => Builtin,
): Builtins {
  return Object.fromEntries(names.map((name) => [name, define(name)]));
}
