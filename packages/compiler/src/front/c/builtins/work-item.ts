/** Where a work-item is in the grid, and how it waits for the others. */
import { constant, workItem } from '../../../ir/build.js';
import type { Expression, WorkItemQuery } from '../../../ir/expressions.js';
import type { Synchronize } from '../../../ir/statements.js';
import { U32 } from '../../../ir/types.js';
import { apply, cast, choose, test } from '../check/arithmetic.js';
import { builtin, family, type Builtin, type Builtins } from './call.js';

const LOCAL_FENCE = 1;
const GLOBAL_FENCE = 2;

/** `beyond` is the answer for a dimension past the third. */
function alongAxis(query: WorkItemQuery, beyond: number): Builtin {
  return builtin(1, (call) => {
    const dimension = call.share(call.argument(0, U32), 'dimension');
    const answer = ([2, 1, 0] as const).reduce<Expression>(
      (otherwise, axis) => choose(test('==', dimension, axis), workItem(query, axis), otherwise),
      constant(U32, beyond),
    );
    return cast(call.context.unit.sizeType, answer);
  });
}

export function linearLocalId(): Expression {
  const row = apply(
    '+',
    apply('*', workItem('localId', 2), workItem('localSize', 1)),
    workItem('localId', 1),
  );
  return apply('+', apply('*', row, workItem('localSize', 0)), workItem('localId', 0));
}

export function workGroupSize(): Expression {
  return apply('*', apply('*', workItem('localSize', 0), workItem('localSize', 1)), workItem('localSize', 2));
}

/** Flags that are not known until run time order both spaces. */
export function synchronize(kind: Synchronize['kind'], scope?: Pick<Synchronize, 'subgroup'>): Builtin {
  return builtin(1, (call) => {
    const argument = call.argument(0, U32);
    const flags = argument.kind === 'constant' ? Number(argument.value) : LOCAL_FENCE | GLOBAL_FENCE;
    call.context.emit({
      kind,
      local: (flags & LOCAL_FENCE) !== 0,
      global: (flags & GLOBAL_FENCE) !== 0,
      ...scope,
      span: call.span,
    });
  });
}

export const workItemBuiltins = (): Builtins => ({
  // What `x.length` is made of in a TypeScript kernel.
  __warpline_byte_length: builtin(1, (call) => {
    const { expression } = call.operands[0]!;
    if (expression.kind !== 'read') return call.mismatch("it takes a kernel's pointer parameter");
    const { variable } = expression;
    const type = call.context.unit.sizeType;
    return { kind: 'argument', type, offset: 0, name: `${variable.name}_bytes`, lengthOf: variable };
  }),
  get_work_dim: builtin(0, () => workItem('dimensions')),
  get_global_id: alongAxis('globalId', 0),
  get_local_id: alongAxis('localId', 0),
  get_group_id: alongAxis('groupId', 0),
  get_global_offset: alongAxis('globalOffset', 0),
  get_global_size: alongAxis('globalSize', 1),
  get_local_size: alongAxis('localSize', 1),
  get_num_groups: alongAxis('groupCount', 1),
  ...family(['barrier', 'work_group_barrier'], () => synchronize('barrier')),
  ...family(['mem_fence', 'read_mem_fence', 'write_mem_fence'], () => synchronize('fence')),
});
