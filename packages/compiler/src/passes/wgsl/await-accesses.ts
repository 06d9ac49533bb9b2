/**
 * Builds a fence of the whole device, which WGSL lacks, for a kernel that hands data over.
 *
 * An atomic is made where all groups see it, and is over once its result has come back. So each access to what is
 * handed over gives a result, and a fence is a branch on all of those. The branch is never taken, but neither a
 * compiler nor the GPU can know that before they arrive.
 *
 * Assumes fitted accesses, and that each of `shared` is an array of atomics. Guarantees that no work-item passes a
 * fence or a barrier before its accesses to those are over.
 */
import * as build from '../../ir/build.js';
import type { Expression, Storage } from '../../ir/expressions.js';
import type { Span } from '../../ir/span.js';
import type { Atomic, Block, Statement } from '../../ir/statements.js';
import { rewrite } from '../../ir/traverse.js';
import { pointerTo, U32 } from '../../ir/types.js';
import { HIDDEN_ZERO } from '../hide.js';
import { locate, pointerAt } from '../resolve-pointers.js';
import type { ArrayLayouts } from './array-layout.js';

export function awaitAccesses(body: Block, shared: ReadonlySet<Storage>, layouts: ArrayLayouts): Block {
  const atomics = [...shared].filter((storage) => layouts.get(storage)?.element === 'atomic');
  if (atomics.length === 0) return body;
  const isShared = (pointer: Expression): boolean => atomics.includes(locate(pointer).storage);
  const arrived = { name: 'arrived', type: U32 };
  const note = (value: Expression, span: Span): Statement =>
    build.assign(arrived, build.binary('|', build.read(arrived), build.bitcast(U32, value)), span);

  function noted(atomic: Atomic): Block {
    const result = atomic.result ?? { name: 'old', type: atomic.operands[1]!.type };
    return [{ ...atomic, result }, note(build.read(result), atomic.span)];
  }

  /** A loop, since a GPU runs past a short `if`. The atomic in it changes nothing, and keeps it from being dropped. */
  function wait(span: Span): Statement {
    const storage = atomics[0]!;
    const { scalar } = layouts.get(storage)!;
    const zero = build.constant(U32, 0);
    const first = pointerAt(storage, zero, 4, pointerTo(scalar, storage.space, 4));
    const isOver = build.compare('==', build.binary('&', build.read(arrived), HIDDEN_ZERO), zero);
    return {
      kind: 'loop',
      body: [
        build.branch(isOver, [{ kind: 'break', span }], [], span),
        ...noted({ kind: 'atomic', operator: 'or', operands: [first, build.constant(scalar, 0)], span }),
      ],
      continuing: [],
      span,
    };
  }

  const awaited = rewrite(body, {
    expression(node, before) {
      if (node.kind !== 'load' || !isShared(node.pointer)) return node;
      const value = before.share(node, 'loaded');
      before.emit(note(value, node.span));
      return value;
    },
    statement(node) {
      const { span } = node;
      if (node.kind === 'fence' || node.kind === 'barrier') return [wait(span), node];
      if (node.kind === 'atomic' && isShared(node.operands[0]!)) return noted(node);
      if (node.kind !== 'store' || !isShared(node.pointer)) return node;
      return noted({ kind: 'atomic', operator: 'exchange', operands: [node.pointer, node.value], span });
    },
  });
  return [build.declare(arrived, build.constant(U32, 0), body[0]!.span), ...awaited];
}
