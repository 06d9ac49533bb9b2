/** Atomics in terms of simpler operations. */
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
} from '../ir/build.js';
import type { Expression } from '../ir/expressions.js';
import type { Atomic, AtomicOperator, Block } from '../ir/statements.js';
import { integerOf, type ScalarType } from '../ir/types.js';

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

/** For memory that nothing else touches meanwhile. */
export function unshared({ operator, operands, result, span }: Atomic): Block {
  const old = result ?? { name: 'old', type: operands[1]!.type };
  const pointer = operands[0]!;
  return [
    declare(old, load(pointer, span), span),
    store(pointer, updated(operator, read(old), operands), span),
  ];
}

/** A compare-and-exchange of the bits, repeated until no work-item came between. The operands must hold no load. */
export function retried({ operator, operands, result, span }: Atomic): Block {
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
