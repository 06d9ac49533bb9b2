/**
 * Turns 64-bit integers into pairs of `u32`.
 *
 * Assumes resolved pointers, that such integers are scalars, and that no access, intrinsic or conversion to or from
 * `half` has one. Guarantees that each is a `uint2`, low word first, and may bring in 32-bit intrinsics. Once the
 * pairs are scalarized, the high word of a value that serves only as an index is dead code.
 */
import * as build from '../ir/build.js';
import type { BinaryOperator, Convert, Expression } from '../ir/expressions.js';
import type { Block, FunctionDefinition } from '../ir/statements.js';
import { rewrite, rewriteFunctions, type Emitter } from '../ir/traverse.js';
import { F32, I32, I64, U32, U64, vectorOf, type ScalarType, type Type } from '../ir/types.js';
import { pairFunction } from './library-functions.js';
import { retype } from './retype.js';

export const PAIR = vectorOf(U32, 2);

/** The other operators work word by word. */
const OPERATIONS: Readonly<Partial<Record<BinaryOperator, string>>> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '%': 'modulo',
  '<<': 'shift_left',
  '>>': 'shift_right',
};

function isLong(type: Type): boolean {
  return type === I64 || type === U64;
}

/** Leaves only the operations that treat the two words alike, and conversions between integers. */
function callLibrary(block: Block): Block {
  const lowered = new Map<FunctionDefinition, FunctionDefinition>();

  function lower(node: Expression, before: Emitter): Expression {
    const call = (operation: string, type: Type, ...values: Expression[]): Expression => {
      const definition = pairFunction(operation, type as ScalarType);
      if (!lowered.has(definition))
        lowered.set(definition, { ...definition, body: lowerAll(definition.body) });
      const operands = values.map((value, index) => build.bitcast(definition.parameters[index]!.type, value));
      const result = { name: operation, type: definition.result! };
      before.emit({ kind: 'call', callee: lowered.get(definition)!, operands, result, span: before.span });
      return build.bitcast(node.type, build.read(result));
    };
    const { type } = node;
    if (node.kind === 'compare' && isLong(node.left.type)) {
      const { operator, left, right } = node;
      const operands = operator === '>' || operator === '<=' ? [right, left] : [left, right];
      const holds = call(operator === '==' || operator === '!=' ? 'equal' : 'less', left.type, ...operands);
      return ['!=', '<=', '>='].includes(operator) ? build.unary('not', holds) : holds;
    }
    if (node.kind === 'convert' && type === F32 && isLong(node.operand.type))
      return call('to_float', node.operand.type, node.operand);
    if (!isLong(type)) return node;
    if (node.kind === 'convert' && node.operand.type === F32) return call('from_float', type, node.operand);
    if (node.kind === 'unary' && node.operator === 'negate')
      return call('subtract', type, build.constant(U64, 0), node.operand);
    const operation = node.kind === 'binary' && OPERATIONS[node.operator];
    return operation ? call(operation, type, node.left, node.right) : node;
  }

  const lowerAll = (body: Block): Block => rewrite(body, { expression: lower });
  return rewriteFunctions(block, lowerAll);
}

function extend({ operand }: Convert, before: Emitter): Expression {
  if (operand.type === PAIR) return operand;
  if ((operand.type as ScalarType).category !== 'signed')
    return build.construct([build.convert(U32, operand), build.constant(U32, 0)]);
  const low = before.share(build.convert(I32, operand), 'low');
  const high = build.binary('>>', low, build.constant(I32, 31));
  return build.construct([build.convert(U32, low), build.convert(U32, high)]);
}

function toPair(node: Expression, before: Emitter): Expression {
  if (!isLong(node.type)) {
    const truncates = node.kind === 'convert' && node.type.kind === 'scalar' && node.operand.type === PAIR;
    return truncates ? build.convert(node.type, build.lane(node.operand, 0)) : node;
  }
  switch (node.kind) {
    case 'constant':
      return build.construct([0n, 32n].map((shift) => build.constant(U32, BigInt(node.value) >> shift)));
    case 'argument':
      return build.construct([
        { ...node, type: U32 },
        { ...node, type: U32, offset: node.offset + 4, name: `${node.name}_high` },
      ]);
    case 'convert':
      return extend(node, before);
    default:
      return { ...node, type: PAIR } as Expression;
  }
}

export function splitLongs(block: Block): Block {
  return retype(callLibrary(block), (type) => (isLong(type) ? PAIR : type), toPair);
}
