/**
 * How the IR's values are held, and which instruction does each operation.
 *
 * Booleans, pointers, the bits of a `half` and 8- and 16-bit integers all take 32 bits, in a scalar or a lane.
 * They are kept extended by their sign or with zeros. Lanes past a vector's length hold anything.
 */
import type {
  BinaryOperator,
  CompareOperator,
  Construct,
  Expression,
  Variable,
} from '../../ir/expressions.js';
import type { IntrinsicName } from '../../ir/intrinsics.js';
import { operandsOf } from '../../ir/traverse.js';
import { elementOf, F16, U32, type ScalarType, type ValueType, type VectorType } from '../../ir/types.js';
import { OPCODES } from './opcodes.js';

export type LaneType = 'i32' | 'i64' | 'f32' | 'f64';
export type WasmType = LaneType | 'v128';

export function fitsRegister({ element, length }: VectorType): boolean {
  return length * Math.max(element.size, 4) <= 16;
}

export function scalarOf(type: ValueType): ScalarType {
  return type.kind === 'pointer' ? U32 : elementOf(type);
}

export function laneTypeOf(type: ValueType): LaneType {
  const scalar = scalarOf(type);
  return `${scalar.category === 'float' && scalar !== F16 ? 'f' : 'i'}${scalar.size === 8 ? 64 : 32}`;
}

export function wasmTypeOf(type: ValueType): WasmType {
  return type.kind === 'vector' ? 'v128' : laneTypeOf(type);
}

/** What the names of a type's instructions start with: `i32`, `f32x4`. */
export function shapeOf(type: ValueType): string {
  return laneTypeOf(type) + (type.kind !== 'vector' ? '' : type.element.size === 8 ? 'x2' : 'x4');
}

export function signOf(type: ValueType): 's' | 'u' {
  return scalarOf(type).category === 'signed' ? 's' : 'u';
}

const OPERATIONS: Readonly<Record<BinaryOperator | CompareOperator, string>> = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'div',
  '%': 'rem',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'shl',
  '>>': 'shr',
  '==': 'eq',
  '!=': 'ne',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
};

const INTRINSICS: Readonly<Partial<Record<IntrinsicName, string>>> = {
  ceil: 'ceil',
  clz: 'clz',
  copysign: 'copysign',
  fabs: 'abs',
  floor: 'floor',
  max: 'max',
  min: 'min',
  popcount: 'popcnt',
  rint: 'nearest',
  sqrt: 'sqrt',
  trunc: 'trunc',
};

function find(type: ValueType, operation: string): string | undefined {
  const name = `${shapeOf(type)}.${operation}`;
  const bitwise = type.kind === 'vector' ? [`v128.${operation}`] : [];
  return [name, `${name}_${signOf(type)}`, ...bitwise].find((candidate) => OPCODES.has(candidate));
}

/** Nothing is needed between integers of up to 32 bits, or between the two of 64. */
function conversion(from: ValueType, to: ValueType): string | undefined {
  const [source, target] = [shapeOf(from), shapeOf(to)];
  if (source === target) return 'nop';
  // The signed conversions are the quicker, and their range holds every 8- and 16-bit integer.
  const sign = (type: ValueType): string => (scalarOf(type).size < 4 ? 's' : signOf(type));
  return [
    `${target}.convert_${source}_${sign(from)}`,
    `${target}.trunc_sat_${source}_${sign(to)}`,
    `${target}.extend_${source}_${signOf(from)}`,
    `${target}.convert_low_${source}_${sign(from)}`,
    `${target}.trunc_sat_${source}_${sign(to)}_zero`,
    `${target}.extend_low_${source}_${signOf(from)}`,
    `${target}.promote_low_${source}`,
    `${target}.demote_${source}_zero`,
    `${target}.wrap_${source}`,
    `${target}.promote_${source}`,
    `${target}.demote_${source}`,
  ].find((candidate) => OPCODES.has(candidate));
}

/** The one instruction that turns a node's operands into its value, if there is one. */
export function instructionFor(node: Expression): string | undefined {
  switch (node.kind) {
    case 'unary':
      return find(node.type, node.operator === 'negate' ? 'neg' : 'not');
    case 'binary':
    case 'compare':
      return find(node.left.type, OPERATIONS[node.operator]);
    case 'convert':
      return conversion(node.operand.type, node.type);
    case 'intrinsic': {
      const operation = INTRINSICS[node.name];
      // The plain `min` and `max` of floats take several machine instructions to get NaN right.
      const isOrder = operation === 'min' || operation === 'max';
      const isPlain = !isOrder || scalarOf(node.type).category !== 'float';
      return operation && find(node.type, isPlain ? operation : `p${operation}`);
    }
    default:
      return undefined;
  }
}

/** Whether a node works on vectors, and has to do so a lane at a time. */
export function needsLanes(node: Expression): boolean {
  const types = [node, ...operandsOf(node)].map(({ type }) => type);
  if (types.some((type) => type.kind === 'vector' && !fitsRegister(type))) return true;
  if (node.type.kind !== 'vector') return false;
  switch (node.kind) {
    case 'binary':
      return !instructionFor(node) || (isShift(node.operator) && node.right.kind !== 'splat');
    case 'intrinsic':
      return node.name !== 'mad' && !instructionFor(node);
    case 'compare':
    case 'convert':
      return !instructionFor(node);
    default:
      return false;
  }
}

/** The one or two variables that a vector is put together from, and the lane of the pair that each of its own is. */
export function shuffleOf({ operands }: Construct): { sources: Variable[]; lanes: number[] } | undefined {
  const sources: Variable[] = [];
  const lanes: number[] = [];
  for (const each of operands) {
    if (each.kind !== 'swizzle' || each.operand.kind !== 'read') return undefined;
    const { variable } = each.operand;
    if (!sources.includes(variable)) sources.push(variable);
    lanes.push(sources.indexOf(variable) * (scalarOf(each.type).size === 8 ? 2 : 4) + each.lanes[0]!);
  }
  return sources.length <= 2 ? { sources, lanes } : undefined;
}

export function isShift(operator: BinaryOperator): boolean {
  return operator === '<<' || operator === '>>';
}
