/**
 * Leaves only the atomics that are needed and that WebAssembly has. One thread runs a whole group, so only
 * global memory that threads share needs any. Guarantees that those left are on integers, and not `min` or `max`.
 */
import {
  assign,
  binary,
  bitcast,
  branch,
  compare,
  declare,
  intrinsic,
  load,
  read,
  retarget,
  select,
  store,
} from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { Atomic, AtomicOperator, Block, Statement } from '../../ir/statements.js';
import { mapOperands, rewrite, type Emitter } from '../../ir/traverse.js';
import { integerOf, type PointerType, type ScalarType } from '../../ir/types.js';

const ARITHMETIC = { add: '+', subtract: '-', and: '&', or: '|', xor: '^' } as const;

function updated(operator: AtomicOperator, old: Expression, operands: readonly Expression[]): Expression {
  const value = operands[1]!;
  switch (operator) {
    case 'exchange':
      return value;
    case 'compareExchange':
      return select(compare('==', old, value), operands[2]!, old);
    case 'min':
    case 'max':
      return intrinsic(operator, [old, value]);
    default:
      return binary(ARITHMETIC[operator], old, value);
  }
}

function unshared({ operator, operands, result, span }: Atomic): Block {
  const old = result ?? { name: 'old', type: operands[1]!.type };
  const pointer = operands[0]!;
  return [
    declare(old, load(pointer, span), span),
    store(pointer, updated(operator, read(old), operands), span),
  ];
}

function retried({ operator, operands, result, span }: Atomic): Block {
  const type = operands[1]!.type as ScalarType;
  const bits = integerOf(type.size, false);
  const pointer = retarget(operands[0]!, bits);
  const [expected, found] = [
    { name: 'expected', type: bits },
    { name: 'found', type: bits },
  ];
  const old = bitcast(type, read(expected));
  const desired = bitcast(bits, updated(operator, old, operands));
  const body: Block = [
    {
      kind: 'atomic',
      operator: 'compareExchange',
      operands: [pointer, read(expected), desired],
      result: found,
      span,
    },
    branch(compare('==', read(found), read(expected)), [{ kind: 'break', span }], [], span),
    assign(expected, read(found), span),
  ];
  return [
    declare(expected, load(pointer, span), span),
    { kind: 'loop', body, continuing: [], span },
    ...(result ? [declare(result, old, span)] : []),
  ];
}

export function lowerAtomics(block: Block, sharedMemory: boolean): Block {
  const lower = (statement: Statement, before: Emitter): Statement | Block => {
    if (statement.kind === 'fence' && !(sharedMemory && statement.global)) return [];
    if (statement.kind !== 'atomic') return statement;
    const { operator, operands } = statement;
    const evaluated = (): Atomic => mapOperands(statement, (operand) => before.share(operand));
    if (!sharedMemory || (operands[0]!.type as PointerType).space !== 'global') return unshared(evaluated());
    const isFloat = (operands[1]!.type as ScalarType).category === 'float';
    return isFloat || operator === 'min' || operator === 'max' ? retried(evaluated()) : statement;
  };
  return rewrite(block, { statement: lower });
}
