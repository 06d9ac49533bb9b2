/** Computes scalar operations on constants, exactly as a device would. What has no exact answer is declined. */
import { constant } from './build.js';
import type { BinaryOperator, CompareOperator, Constant, Expression } from './expressions.js';
import type { IntrinsicName } from './intrinsics.js';
import { F32, F64, isShortFloat, type ScalarType } from './types.js';

type Value = number | bigint;

function integerBinary(operator: BinaryOperator, a: bigint, b: bigint, type: ScalarType): bigint {
  const count = b & BigInt(8 * type.size - 1);
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return b && a / b;
    case '%':
      return b && a % b;
    case '&':
      return a & b;
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '<<':
      return a << count;
    case '>>':
      return a >> count;
  }
}

/** A double has over twice the digits of the narrower floats, so rounding its result again is harmless. */
function floatBinary(operator: BinaryOperator, a: number, b: number): number {
  return operator === '+' ? a + b : operator === '-' ? a - b : operator === '*' ? a * b : a / b;
}

function comparison(operator: CompareOperator, a: Value, b: Value): boolean {
  if (operator === '!=') return a !== b;
  return (
    (operator.includes('=') && a === b) || (operator[0] === '<' && a < b) || (operator[0] === '>' && a > b)
  );
}

function conversion(type: ScalarType, value: Value): Value | undefined {
  if (type.category !== 'float') {
    if (typeof value === 'bigint') return value;
    return Number.isFinite(value) ? Math.trunc(value) : undefined;
  }
  if (type === F64 || typeof value !== 'bigint') return value;
  // Going through a double would round twice. One sticky bit stands for the bits that a double may drop.
  const isExact = Number.isSafeInteger(Number(value)) || (value & 0x7ffn) === 0n;
  return isExact ? value : (value & ~0x7ffn) | 0x800n;
}

function reinterpretation(type: ScalarType, from: ScalarType, value: Value): Value | undefined {
  if (isShortFloat(type) || isShortFloat(from)) return undefined;
  const view = new DataView(new ArrayBuffer(8));
  if (from === F32) view.setFloat32(0, Number(value), true);
  else if (from === F64) view.setFloat64(0, Number(value), true);
  else view.setBigUint64(0, BigInt(value), true);
  if (type === F32) return view.getFloat32(0, true);
  return type === F64 ? view.getFloat64(0, true) : view.getBigUint64(0, true);
}

function intrinsic(name: IntrinsicName, type: ScalarType, a: Value, b: Value): Value | undefined {
  const digits = (): string => BigInt.asUintN(8 * type.size, BigInt(a)).toString(2);
  switch (name) {
    case 'min':
    case 'fmin':
      return b < a ? b : a;
    case 'max':
    case 'fmax':
      return a < b ? b : a;
    case 'fabs':
      return Math.abs(Number(a));
    case 'ceil':
    case 'floor':
    case 'sqrt':
    case 'trunc':
      return Math[name](Number(a));
    case 'clz':
      return 8 * type.size - (a ? digits().length : 0);
    case 'popcount':
      return digits().replaceAll('0', '').length;
    case 'mul_hi':
      return (BigInt(a) * BigInt(b)) >> BigInt(8 * type.size);
    default:
      return undefined;
  }
}

function valueOf(node: Expression, type: ScalarType, operands: readonly Constant[]): Value | undefined {
  const a = operands[0]!.value;
  const b = operands[1]?.value ?? 0;
  if (node.kind === 'compare') return comparison(node.operator, a, b) ? -1 : 0;
  if (Number.isNaN(a) || Number.isNaN(b)) return undefined;
  switch (node.kind) {
    case 'unary':
      return node.operator === 'negate' ? -a : type.category === 'bool' ? Number(!a) : ~a;
    case 'binary':
      return type.category === 'float'
        ? floatBinary(node.operator, Number(a), Number(b))
        : integerBinary(node.operator, BigInt(a), BigInt(b), type);
    case 'convert':
      return conversion(type, a);
    case 'bitcast':
      return reinterpretation(type, operands[0]!.type as ScalarType, a);
    case 'intrinsic':
      return intrinsic(node.name, type, a, b);
    default:
      return undefined;
  }
}

/** One lane of `node`, of the given type, from that lane of each operand. */
export function evaluate(
  node: Expression,
  type: ScalarType,
  operands: readonly Constant[],
): Constant | undefined {
  const value = valueOf(node, type, operands);
  // A constant does not keep the sign and payload of a NaN, which a bitcast can see.
  return value === undefined || (node.kind === 'bitcast' && Number.isNaN(value))
    ? undefined
    : constant(type, value);
}
