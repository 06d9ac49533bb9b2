/** `atomic_` and `atom_`, which differ only in name. */
import { constant } from '../../../ir/build.js';
import type { AtomicOperator } from '../../../ir/statements.js';
import { builtin, type Builtin, type BuiltinCall, type Builtins } from './call.js';

/** Each name's operator, and how many values follow the pointer. With none, the value is 1. */
const OPERATIONS: Readonly<Record<string, readonly [AtomicOperator, number]>> = {
  add: ['add', 1],
  sub: ['subtract', 1],
  inc: ['add', 0],
  dec: ['subtract', 0],
  min: ['min', 1],
  max: ['max', 1],
  and: ['and', 1],
  or: ['or', 1],
  xor: ['xor', 1],
  xchg: ['exchange', 1],
  cmpxchg: ['compareExchange', 2],
};

function atomic(operator: AtomicOperator, count: number): Builtin {
  return builtin(count + 1, (call: BuiltinCall) => {
    const { type, space, pointer } = call.pointee(0, 'write');
    if (space === 'private') call.mismatch('atomics work on global and local memory');
    if (type.kind !== 'scalar' || type.size < 4) call.mismatch('atomics work on scalars of 32 or 64 bits');
    if (type.category === 'float' && operator !== 'add' && operator !== 'exchange') {
      call.mismatch('floats can only be added and exchanged; use atomic_cmpxchg on their bits');
    }
    const values =
      count === 0
        ? [constant(type, 1)]
        : Array.from({ length: count }, (_, index) => call.argument(index + 1, type));
    return call.yielding({ kind: 'atomic', operator, operands: [pointer, ...values] }, type);
  });
}

export const atomicBuiltins = (): Builtins =>
  Object.fromEntries(
    Object.entries(OPERATIONS).flatMap(([name, operation]) =>
      ['atomic_', 'atom_'].map((prefix) => [prefix + name, atomic(...operation)]),
    ),
  );
