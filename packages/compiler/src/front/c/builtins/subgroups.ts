/** `cl_khr_subgroups` and its shuffles. Subgroups divide a group in the order of its linear local ids. */
import { construct, workItem } from '../../../ir/build.js';
import type { Expression } from '../../../ir/expressions.js';
import type { Collective } from '../../../ir/statements.js';
import { BF16, elementOf, F32, I32, U32 } from '../../../ir/types.js';
import { apply, cast } from '../check/arithmetic.js';
import { promoted, truthOf } from '../check/conversions.js';
import { lanesOfValue } from '../check/vectors.js';
import { builtin, family, type Builtin, type BuiltinCall, type Builtins } from './call.js';
import { math } from './math.js';
import { linearLocalId, synchronize, workGroupSize } from './work-item.js';

const fullSize = (): Expression => workItem('subgroupSize');
const subgroupId = (): Expression => apply('/', linearLocalId(), fullSize());

/** Applies a collective to each lane of the first argument. */
function collective(call: BuiltinCall, operator: Collective['operator'], ...rest: Expression[]): Expression {
  const type = elementOf(call.typeOf(0));
  // Widening an integer would change the identity that an exclusive scan starts from.
  const carried = type === BF16 ? F32 : operator.startsWith('exclusive') ? type : promoted(type);
  const lanes = lanesOfValue(call.context, call.argument(0)).map((lane) =>
    cast(
      type,
      call.yielding({ kind: 'collective', operator, operands: [cast(carried, lane), ...rest] }, carried),
    ),
  );
  return construct(lanes);
}

/** `source` gives the lane to read, from this work-item's lane and the second argument. */
function shuffle(source: (own: Expression, argument: Expression) => Expression): Builtin {
  return builtin(2, (call) =>
    collective(
      call,
      'shuffle',
      call.share(source(workItem('subgroupLocalId'), call.argument(1, U32)), 'lane'),
    ),
  );
}

function vote(operator: Collective['operator']): Builtin {
  return builtin(1, (call) =>
    call.yielding({ kind: 'collective', operator, operands: [cast(I32, truthOf(call.operands[0]!))] }, I32),
  );
}

function combining(prefix: string, kind: 'reduce' | 'inclusiveScan' | 'exclusiveScan'): Builtins {
  const define = (operation: 'Add' | 'Min' | 'Max'): Builtin =>
    builtin(1, (call) => collective(call, `${kind}${operation}`));
  return {
    [`${prefix}_add`]: define('Add'),
    [`${prefix}_min`]: define('Min'),
    [`${prefix}_max`]: define('Max'),
  };
}

export const subgroupBuiltins = (): Builtins => ({
  get_max_sub_group_size: builtin(0, fullSize),
  get_sub_group_local_id: builtin(0, () => workItem('subgroupLocalId')),
  get_sub_group_id: builtin(0, subgroupId),
  // The last subgroup of a group may be short.
  get_sub_group_size: builtin(0, () =>
    math('min', fullSize(), apply('-', workGroupSize(), apply('*', subgroupId(), fullSize()))),
  ),
  ...family(['get_num_sub_groups', 'get_enqueued_num_sub_groups'], () =>
    builtin(0, () => apply('+', apply('/', apply('-', workGroupSize(), 1), fullSize()), 1)),
  ),
  ...family(['sub_group_broadcast', 'sub_group_shuffle'], () => shuffle((_, lane) => lane)),
  sub_group_shuffle_xor: shuffle((own, mask) => apply('^', own, mask)),
  sub_group_shuffle_up: shuffle((own, distance) => apply('-', own, distance)),
  sub_group_shuffle_down: shuffle((own, distance) => apply('+', own, distance)),
  sub_group_any: vote('reduceMax'),
  sub_group_all: vote('reduceMin'),
  ...combining('sub_group_reduce', 'reduce'),
  ...combining('sub_group_scan_inclusive', 'inclusiveScan'),
  ...combining('sub_group_scan_exclusive', 'exclusiveScan'),
  sub_group_barrier: synchronize('barrier', { subgroup: true }),
});
