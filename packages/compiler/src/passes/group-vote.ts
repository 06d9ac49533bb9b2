/** The one way to give WGSL a condition that it accepts as uniform: pass it through workgroup memory. */
import * as build from '../ir/build.js';
import type { Expression, Storage, Variable } from '../ir/expressions.js';
import type { Span } from '../ir/span.js';
import type { Block, Statement } from '../ir/statements.js';
import { BOOL, U32 } from '../ir/types.js';

const VOTES: Storage = { name: 'votes', type: U32, space: 'local', alignment: 4 };

/** A load from here is printed as `workgroupUniformLoad`, which has a barrier on each side. */
export const VOTE_OUTCOME: Storage = { name: 'vote_outcome', type: U32, space: 'local', alignment: 4 };

function barrier(span: Span): Statement {
  return { kind: 'barrier', local: true, global: false, span };
}

function inFirstWorkItem(block: Block, span: Span): Statement {
  const [x, y, z] = [
    build.workItem('localId', 0),
    build.workItem('localId', 1),
    build.workItem('localId', 2),
  ];
  const ids = build.binary('|', build.binary('|', x, y), z);
  return build.branch(build.compare('==', ids, build.constant(U32, 0)), block, [], span);
}

function setVotes(value: number, span: Span, result?: Variable): Statement {
  const operands = [build.address(VOTES, 4), build.constant(U32, value)];
  return { kind: 'atomic', operator: 'exchange', operands, result, span };
}

/** Goes before the first vote, since workgroup memory need not start as zeros. */
export function prepareVotes(span: Span): Block {
  return [inFirstWorkItem([setVotes(0, span)], span), barrier(span)];
}

/** Runs `then` in the whole group if `condition` holds in any work-item, or with `none` if it holds in none. */
export function branchOnVote(quorum: 'any' | 'none', condition: Expression, then: Block, span: Span): Block {
  const tally = { name: 'tally', type: U32 };
  const outcome = { name: quorum, type: BOOL };
  const slot = build.address(VOTE_OUTCOME, 4);
  const passed = build.compare(
    quorum === 'any' ? '!=' : '==',
    build.load(slot, span),
    build.constant(U32, 0),
  );
  return [
    build.branch(condition, [setVotes(1, span)], [], span),
    barrier(span),
    inFirstWorkItem([setVotes(0, span, tally), build.store(slot, build.read(tally), span)], span),
    build.declare(outcome, passed, span),
    build.branch(build.read(outcome), then, [], span),
  ];
}
