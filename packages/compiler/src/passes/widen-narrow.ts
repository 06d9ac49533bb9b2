/**
 * Holds 8- and 16-bit values in 32 bits: integers extended by their sign, and a `half` as its bits.
 *
 * Assumes that such values are scalars which are never loaded or stored, that their only intrinsics are `min` and
 * `max`, and that the only arithmetic left on `half` is the binary operators that the target has. Guarantees that
 * no narrow type remains but in those.
 */
import * as build from '../ir/build.js';
import type { Binary, BinaryOperator, Expression } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { BOOL, F16, F32, I32, U32, vectorOf, type ScalarType, type Type } from '../ir/types.js';
import { encodeFloat, FORMATS } from '../ir/formats.js';
import { retype } from './retype.js';

function isNarrow(type: Type): type is ScalarType {
  return type.kind === 'scalar' && type !== BOOL && type.size < 4;
}

function wordFor({ category }: ScalarType): ScalarType {
  return category === 'signed' ? I32 : U32;
}

function apply(operator: BinaryOperator, value: Expression, number: number): Expression {
  return build.binary(operator, value, build.constant(value.type as ScalarType, number));
}

/** The `type` that the low bits of `value` hold. */
function wrap(type: ScalarType, value: Expression): Expression {
  const word = build.convert(wordFor(type), value);
  const spare = 32 - 8 * type.size;
  return word.type === I32 ? apply('>>', apply('<<', word, spare), spare) : apply('&', word, -1 >>> spare);
}

function onHalves({ operator, left, right }: Binary): Expression {
  const half = (bits: Expression): Expression => build.lane(build.bitcast(vectorOf(F16, 2), bits), 0);
  const result = build.binary(operator, half(left), half(right));
  return build.bitcast(U32, build.construct([result, build.constant(F16, 0)]));
}

function widen(node: Expression): Expression {
  const { type } = node;
  if (!isNarrow(type)) return node;
  const widened = { ...node, type: wordFor(type) } as Expression;
  switch (node.kind) {
    case 'constant':
      return type === F16 ? build.constant(U32, encodeFloat(FORMATS.f16, Number(node.value))) : widened;
    case 'argument': {
      const word = { ...node, type: U32, offset: node.offset & ~3 };
      return wrap(type, apply('>>', word, 8 * (node.offset & 3)));
    }
    case 'convert':
    case 'bitcast':
      return wrap(type, node.operand.type === F32 ? build.convert(I32, node.operand) : node.operand);
    case 'unary':
      return wrap(type, widened);
    case 'binary': {
      const { operator, left, right } = node;
      if (type === F16) return onHalves(node);
      const shifts = operator === '<<' || operator === '>>';
      const result = build.binary(operator, left, shifts ? apply('&', right, 8 * type.size - 1) : right);
      return ['&', '|', '^', '%', '>>'].includes(operator) ? result : wrap(type, result);
    }
    default:
      return widened;
  }
}

export function widenNarrowValues(block: Block): Block {
  return retype(block, (type) => (isNarrow(type) ? wordFor(type) : type), widen);
}
