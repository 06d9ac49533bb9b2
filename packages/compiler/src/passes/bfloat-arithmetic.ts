/**
 * Does `bf16` arithmetic in `float`, of which it is the top half, and rounds each result. A `float` has enough bits that
 * rounding twice gives the same sum, difference, product, quotient and square root. Conversions work on the bits, so
 * they keep subnormals and NaNs on any device, and have no branches, so they serve vectors too.
 */
import { binary, compare, constant, convert, intrinsic, select, unary } from '../ir/build.js';
import type { CompareOperator, Expression } from '../ir/expressions.js';
import { FORMATS, holdsExactly } from '../ir/formats.js';
import { mapOperands, operandsOf, type Emitter } from '../ir/traverse.js';
import { BF16, elementOf, F32, F64, formatOf, I32, isNumeric, U16, U32, withElement } from '../ir/types.js';
import type { NumericType } from '../ir/types.js';
import { apply, as, doubleToFloat, like, to } from './lane-arithmetic.js';

const MAGNITUDE = 0x7fffffff;
const INFINITY = 0x7f800000;
const QUIET = 0x400000;
/** The last place of a `bf16`, in the bits of a `float`. */
const STEP = 0x10000;

function isBfloat({ type }: Expression): boolean {
  return isNumeric(type) && elementOf(type) === BF16;
}

function test(operator: CompareOperator, value: Expression, number: number): Expression {
  return compare(operator, value, like(value, number));
}

const wideBits = (value: Expression): Expression => apply('<<', to(U32, as(U16, value)), 16);
const topHalf = (bits: Expression): Expression => as(BF16, to(U16, apply('>>', bits, 16)));
const isNotANumber = (bits: Expression): Expression => test('>', apply('&', bits, MAGNITUDE), INFINITY);

function widen(value: Expression): Expression {
  if (!isBfloat(value)) return value;
  return value.kind === 'constant' ? constant(F32, value.value) : as(F32, wideBits(value));
}

function narrow(float: Expression, before: Emitter): Expression {
  const bits = before.share(as(U32, float), 'bits');
  const rounded = binary('+', apply('+', bits, STEP / 2 - 1), apply('&', apply('>>', bits, 16), 1));
  return topHalf(select(isNotANumber(bits), apply('|', bits, QUIET), rounded));
}

/** Rounds to odd at a place that leaves 10 to 24 bits, which a `float` holds and a `bf16` rounds as it would the whole. */
function integerToFloat(value: Expression, before: Emitter): Expression {
  const whole = before.share(value, 'whole');
  const { size, category } = elementOf(whole.type as NumericType);
  let dropped = like(whole, 0);
  for (let place = 14; place + 10 < 8 * size; place += 14) {
    const above = test('>=', whole, 2 ** (place + 10));
    const isLarge =
      category === 'signed' ? binary('|', above, test('<', whole, -(2 ** (place + 10)))) : above;
    dropped = select(isLarge, like(whole, 2 ** place - 1), dropped);
  }
  const mask = before.share(dropped, 'dropped');
  const sticky = binary('+', binary('&', whole, mask), mask);
  return to(F32, binary('&', binary('|', whole, sticky), unary('not', mask)));
}

/** A `float` that rounds to the same `bf16` as `value` does. */
function standIn(value: Expression, before: Emitter): Expression {
  const from = elementOf(value.type as NumericType);
  if (holdsExactly(FORMATS.f32, formatOf(from))) return to(F32, value);
  return from === F64 ? doubleToFloat(value, before) : integerToFloat(value, before);
}

/** Rounding the `float` result again is wrong only where that is a tie, so there it is moved towards the exact one. */
function fusedMultiplyAdd(operands: readonly Expression[], before: Emitter): Expression {
  const [x, y, z] = operands.map((operand) => before.share(widen(operand))) as [
    Expression,
    Expression,
    Expression,
  ];
  const sum = before.share(intrinsic('fma', [x, y, z]), 'sum');
  // At a tie the sum has 9 bits, so taking it from the term that is near it in size is exact.
  const isSlight = compare('<', apply('*', intrinsic('fabs', [z]), 2 ** 12), intrinsic('fabs', [sum]));
  const offset = binary('-', select(isSlight, like(z, 0), z), sum);
  const rest = binary('+', intrinsic('fma', [x, y, offset]), select(isSlight, z, like(z, 0)));
  const [bits, lost] = [as(U32, sum), before.share(as(U32, rest), 'lost')];
  const isTie = test('==', apply('&', bits, STEP - 1), STEP / 2);
  const isInexact = test('<', apply('-', apply('&', lost, MAGNITUDE), 1), INFINITY - 1);
  const direction = to(U32, apply('|', apply('>>', to(I32, binary('^', bits, lost)), 31), 1));
  return narrow(as(F32, select(binary('&', isTie, isInexact), binary('+', bits, direction), bits)), before);
}

function nextAfter(operands: readonly Expression[], before: Emitter): Expression {
  const [from, goal] = operands.map((operand) => before.share(wideBits(operand))) as [Expression, Expression];
  const [a, b] = [apply('&', from, MAGNITUDE), apply('&', goal, MAGNITUDE)];
  const shrinks = binary('|', test('>', binary('^', from, goal), MAGNITUDE), compare('>', a, b));
  const stepped = select(shrinks, apply('-', from, STEP), apply('+', from, STEP));
  const moved = select(test('==', a, 0), apply('+', binary('-', goal, b), STEP), stepped);
  const arrived = binary('|', compare('==', from, goal), test('==', binary('|', a, b), 0));
  return topHalf(
    select(isNotANumber(from), from, select(binary('|', isNotANumber(goal), arrived), goal, moved)),
  );
}

/** The same value, from nodes that only move or bitcast a `bf16`. The operands are so already. */
export function computeInFloat(node: Expression, before: Emitter): Expression {
  if (!isBfloat(node) && !operandsOf(node).some(isBfloat)) return node;
  switch (node.kind) {
    case 'convert':
      return isBfloat(node)
        ? narrow(standIn(node.operand, before), before)
        : convert(node.type, widen(node.operand));
    case 'compare':
      return convert(node.type, compare(node.operator, widen(node.left), widen(node.right)));
    case 'unary':
      return as(BF16, apply('^', as(U16, node.operand), 0x8000));
    case 'binary':
    case 'intrinsic': {
      if (node.kind === 'intrinsic' && node.name === 'fma') return fusedMultiplyAdd(node.operands, before);
      if (node.kind === 'intrinsic' && node.name === 'nextafter') return nextAfter(node.operands, before);
      const widened = mapOperands(node, widen);
      return isBfloat(node) ? narrow({ ...widened, type: withElement(node.type, F32) }, before) : widened;
    }
    default:
      return node;
  }
}
