/**
 * Does `double` arithmetic in integers.
 *
 * Assumes that doubles are scalars, that no access or conversion to or from a short float has one, and that their only
 * intrinsics are those that `has` admits. Guarantees that each is an `int2` of its bits, low word first. It brings in
 * scalar 64-bit integers, and 32-bit intrinsics.
 */
import * as build from '../ir/build.js';
import type { Compare, Convert, Expression } from '../ir/expressions.js';
import type { IntrinsicName } from '../ir/intrinsics.js';
import type { Block, FunctionDefinition } from '../ir/statements.js';
import { rewrite, rewriteFunctions, walkExpressions, walkStatements, type Emitter } from '../ir/traverse.js';
import { elementOf, F64, I32, lanesOf, vectorOf, type ScalarType } from '../ir/types.js';
import { emulationDefinition } from '../library/emulated-double/index.js';
import { flatten } from './library-functions.js';
import { retype } from './retype.js';
import { shareCalls } from './share-calls.js';

/** What a target needs to run `double` with no hardware for it. */
export interface DoubleEmulation {
  /** `lowerIntrinsics` supplies the others, in terms of these. */
  readonly has: (name: IntrinsicName) => boolean;
  readonly lower: (block: Block) => Block;
  readonly mayCopy: (trip: Block, copies: number) => boolean;
  /** Comes after the last optimisation. */
  readonly compact: (block: Block) => Block;
}

/** Its 64-bit integers are scalars. */
function emulationFunction(name: string): FunctionDefinition {
  return flatten(emulationDefinition(name), ({ element }) => element.size === 4);
}

/** Not the `uint2` of a 64-bit integer, since a function that returns one of those is inlined at every call. */
const WORDS = vectorOf(I32, 2);
/** A vendor's compiler inlines each, as hundreds of instructions. Beside that, a loop's own cost is nothing. */
const MAX_UNROLLED_OPERATIONS = 16;
const INTRINSICS: readonly IntrinsicName[] = ['ceil', 'fabs', 'floor', 'fma', 'mad', 'rint', 'sqrt', 'trunc'];

function call(name: string, values: readonly Expression[], before: Emitter): Expression {
  const callee = emulationFunction(name);
  const operands = values.map((value, index) => build.bitcast(callee.parameters[index]!.type, value));
  const result = { name: `${name}_result`, type: callee.result! };
  before.emit({ kind: 'call', callee, operands, result, span: before.span });
  return build.read(result);
}

function compare({ operator, left, right }: Compare, before: Emitter): Expression {
  if (operator === '!=') return build.unary('not', call('equal_f64', [left, right], before));
  const name = operator === '==' ? 'equal_f64' : operator.endsWith('=') ? 'at_most_f64' : 'less_f64';
  return call(name, operator.startsWith('>') ? [right, left] : [left, right], before);
}

function convert({ type, operand }: Convert, before: Emitter): Expression {
  const [from, to] = [operand.type, type].map((each) => ((each as ScalarType).size < 4 ? I32 : each)) as [
    ScalarType,
    ScalarType,
  ];
  const result = call(`${from.name}_to_${to.name}`, [build.convert(from, operand)], before);
  return build.convert(type, build.bitcast(to, result));
}

function callLibrary(node: Expression, before: Emitter): Expression {
  if (node.kind === 'compare' && node.left.type === F64) return compare(node, before);
  if (node.kind === 'convert' && (node.type === F64 || node.operand.type === F64))
    return convert(node, before);
  if (node.type !== F64) return node;
  switch (node.kind) {
    case 'unary':
      return call('negate_f64', [node.operand], before);
    case 'binary': {
      const { operator, left, right } = node;
      if (operator === '-') return call('add_f64', [left, call('negate_f64', [right], before)], before);
      const name = operator === '+' ? 'add_f64' : operator === '*' ? 'multiply_f64' : 'divide_f64';
      return call(name, [left, right], before);
    }
    case 'intrinsic':
      return call(node.name === 'mad' ? 'fma_f64' : `${node.name}_f64`, node.operands, before);
    default:
      return node;
  }
}

function toWords(node: Expression): Expression {
  if (node.type !== F64) return node;
  switch (node.kind) {
    case 'constant': {
      const value = Number(node.value);
      // An engine may give a NaN any sign.
      const words = Number.isNaN(value) ? [0, 0x7ff80000] : new Int32Array(Float64Array.of(value).buffer);
      return build.construct(Array.from(words, (word) => build.constant(I32, word)));
    }
    case 'argument':
      return build.construct([
        { ...node, type: I32 },
        { ...node, type: I32, offset: node.offset + 4, name: `${node.name}_high` },
      ]);
    case 'bitcast':
      return build.bitcast(WORDS, node.operand);
    default:
      return { ...node, type: WORDS } as Expression;
  }
}

/** Operations on doubles, before or after they become calls. */
function countOperations(block: Block): number {
  let count = 0;
  walkStatements(block, ({ kind }) => (count += Number(kind === 'call')));
  walkExpressions(block, (node) => {
    if ((node.kind === 'binary' || node.kind === 'intrinsic') && elementOf(node.type) === F64)
      count += lanesOf(node.type);
  });
  return count;
}

function emulateDoubles(block: Block): Block {
  const called = rewriteFunctions(block, (body) => rewrite(body, { expression: callLibrary }));
  return retype(called, (type) => (type === F64 ? WORDS : type), toWords);
}

export const doubleEmulation: DoubleEmulation = {
  has: (name) => INTRINSICS.includes(name),
  lower: emulateDoubles,
  mayCopy: (trip, copies) => countOperations(trip) * copies <= MAX_UNROLLED_OPERATIONS,
  compact: shareCalls,
};
