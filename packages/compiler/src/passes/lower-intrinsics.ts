/**
 * Replaces the intrinsics that a target lacks, in a block and in every function that it reaches.
 *
 * Assumes that the target has `sqrt`, `floor`, `ceil`, `trunc`, `rint` and `fabs` for `f32` and any `f64`. Guarantees that only
 * native intrinsics remain. The others become plain nodes or, lane by lane, calls to self-contained functions of
 * scalars, which bring in no type wider than 32 bits that the intrinsic did not have.
 */
import { CompileError } from '../compile-error.js';
import * as build from '../ir/build.js';
import type { Expression, Intrinsic } from '../ir/expressions.js';
import type { IntrinsicName } from '../ir/intrinsics.js';
import type { Block, FunctionDefinition } from '../ir/statements.js';
import { rewrite, rewriteFunctions, type Emitter } from '../ir/traverse.js';
import {
  elementOf,
  F16,
  F32,
  integerOf,
  isInteger,
  lanesOf,
  typeName,
  withElement,
  type NumericType,
  type ScalarType,
} from '../ir/types.js';
import { libraryFunction } from './library-functions.js';

/** `element` is that of the first operand. Native means within OpenCL's error bound, over the whole range. */
export type IsNative = (name: IntrinsicName, element: ScalarType) => boolean;

function elementIn(expression: Expression): ScalarType {
  return elementOf(expression.type as NumericType);
}

function convertLanes(element: ScalarType, value: Expression): Expression {
  return build.convert(withElement(value.type, element), value);
}

/** Calls a function of scalars for each lane. `name` is that of its results. */
export function callByLane(
  callee: FunctionDefinition,
  name: string,
  type: NumericType,
  operands: readonly Expression[],
  before: Emitter,
): Expression {
  const shared = type.kind === 'vector' ? operands.map((operand) => before.share(operand)) : operands;
  const results = Array.from({ length: lanesOf(type) }, (_, lane) => {
    const result = { name, type: elementOf(type) };
    const lanes = shared.map((operand) => build.lane(operand, lane));
    before.emit({ kind: 'call', callee, operands: lanes, result, span: before.span });
    return build.read(result);
  });
  return build.construct(results);
}

class Lowering {
  readonly #isNative: IsNative;
  readonly #lowered = new Map<FunctionDefinition, FunctionDefinition>();

  constructor(isNative: IsNative) {
    this.#isNative = isNative;
  }

  block(block: Block): Block {
    return rewrite(block, {
      expression: (node, before) => (node.kind === 'intrinsic' ? this.#lower(node, before) : node),
    });
  }

  #lower(node: Intrinsic, before: Emitter): Expression {
    const element = elementIn(node.operands[0]!);
    if (this.#isNative(node.name, element)) return node;
    const replacement =
      this.#plain(node, before) ?? this.#call(node, before) ?? this.#throughOtherType(node, before);
    if (replacement) return replacement;
    throw new CompileError(
      'unsupported',
      `this device has no ${node.name}() for ${typeName(element)}`,
      before.span,
    );
  }

  #plain(node: Intrinsic, before: Emitter): Expression | undefined {
    const [x, y, z] = node.operands as [Expression, Expression, Expression];
    switch (node.name) {
      case 'mad':
        return build.binary('+', build.binary('*', x, y), z);
      case 'min':
      case 'max': {
        const [first, second] = [before.share(x), before.share(y)];
        const takeSecond =
          node.name === 'min' ? build.compare('<', second, first) : build.compare('<', first, second);
        return build.select(takeSecond, second, first);
      }
      case 'rsqrt':
        return build.binary('/', build.filled(node.type, 1), this.#lower({ ...node, name: 'sqrt' }, before));
      case 'native_recip':
        return build.binary('/', build.filled(node.type, 1), x);
      case 'native_divide':
        return build.binary('/', x, y);
      default: {
        const precise = node.name.replace('native_', '') as IntrinsicName;
        return precise === node.name ? undefined : this.#lower({ ...node, name: precise }, before);
      }
    }
  }

  #call({ name, type, operands }: Intrinsic, before: Emitter): Expression | undefined {
    const definition = libraryFunction(name, elementIn(operands[0]!));
    if (!definition) return undefined;
    const callee = this.#lowered.get(definition) ?? { ...definition, body: this.block(definition.body) };
    this.#lowered.set(definition, callee);
    return callByLane(callee, `${name}_result`, type, operands, before);
  }

  /** Halves are computed as floats, narrow integers in 32 bits, and bits are counted as unsigned. */
  #throughOtherType(node: Intrinsic, before: Emitter): Expression | undefined {
    const { name, type, operands } = node;
    const element = elementIn(operands[0]!);
    const apply = (values: readonly Expression[], result: ScalarType): Expression =>
      this.#lower({ ...node, operands: values, type: withElement(type, result) }, before);
    if (element === F16) {
      const widened = operands.map((operand) =>
        elementIn(operand) === F16 ? convertLanes(F32, operand) : operand,
      );
      return build.convert(type, apply(widened, elementOf(type) === F16 ? F32 : elementOf(type)));
    }
    if (!isInteger(element)) return undefined;
    const bits = element.size * 8;
    const wide = integerOf(Math.max(element.size, 4), name === 'mul_hi' && element.category === 'signed');
    const amount = (value: number): Expression => build.filled(withElement(type, wide), value);
    if (name === 'mul_hi') {
      const product = build.binary('*', convertLanes(wide, operands[0]!), convertLanes(wide, operands[1]!));
      return build.convert(type, build.binary('>>', product, amount(bits)));
    }
    const count = apply(
      [convertLanes(wide, convertLanes(integerOf(element.size, false), operands[0]!))],
      wide,
    );
    return build.convert(
      type,
      name === 'clz' && bits < 32 ? build.binary('-', count, amount(32 - bits)) : count,
    );
  }
}

export function lowerIntrinsics(block: Block, isNative: IsNative): Block {
  const lowering = new Lowering(isNative);
  return rewriteFunctions(block, (body) => lowering.block(body));
}
