/** The work-items of a group share out a copy and make it at once, so waiting for it is a barrier. */
import { U32 } from '../../../ir/types.js';
import { countedLoop, transfer } from '../check/aggregates.js';
import { apply, cast } from '../check/arithmetic.js';
import type { MemoryPlace } from '../check/operands.js';
import { elementPlace, stabilize } from '../check/places.js';
import { completeSize, sameCType } from '../check/types.js';
import { builtin, type Builtin, type Builtins } from './call.js';
import { linearLocalId, workGroupSize } from './work-item.js';

function copy(strided: boolean): Builtin {
  return builtin(strided ? 5 : 4, (call) => {
    const { context } = call;
    const { sizeType } = context.unit;
    const target = stabilize(context, call.pointee(0, 'write'));
    const source = stabilize(context, call.pointee(1, 'read'));
    if (
      [target.space, source.space].sort().join() !== 'global,local' ||
      !sameCType(target.type, source.type)
    ) {
      call.mismatch('it copies values of one type between global and local memory');
    }
    completeSize(target.type, call.span);
    // Local memory holds far fewer than 2^32 elements.
    const count = call.share(call.argument(2, U32), 'count');
    const stride = strided && call.share(call.argument(3, sizeType), 'stride');
    countedLoop(context, { start: linearLocalId(), end: count, step: workGroupSize() }, (index) => {
      const element = (first: MemoryPlace): MemoryPlace =>
        elementPlace(
          first,
          first.type,
          stride && first.space === 'global' ? apply('*', cast(sizeType, index), stride) : index,
        );
      transfer(context, element(target), element(source));
    });
    return call.argument(strided ? 4 : 3, U32);
  });
}

export const asyncCopyBuiltins = (): Builtins => ({
  async_work_group_copy: copy(false),
  async_work_group_strided_copy: copy(true),
  wait_group_events: builtin(2, (call) => {
    call.pointee(1, 'read');
    call.context.emit({ kind: 'barrier', local: true, global: true, span: call.span });
  }),
  // A hint, which the caches of today's devices make needless.
  prefetch: builtin(2, (call) => void call.pointee(0, 'read')),
});
