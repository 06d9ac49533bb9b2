/** Makes a condition uniform by passing it through local memory, which is the one way that WGSL accepts. */
import * as build from '../ir/build.js';
import type { Expression, Storage } from '../ir/expressions.js';
import type { Span } from '../ir/span.js';
import type { Block, Statement } from '../ir/statements.js';
import { BOOL, U32 } from '../ir/types.js';

export interface VoteRules {
  readonly addressBytes: 4 | 8;
  /** Whether the load of `VOTE_OUTCOME` brings its own barrier. */
  readonly hasUniformLoad: boolean;
}

const VOTES: Storage = { name: 'votes', type: U32, space: 'local', alignment: 4 };

/** In WGSL a load from here is a `workgroupUniformLoad`. */
export const VOTE_OUTCOME: Storage = { name: 'vote_outcome', type: U32, space: 'local', alignment: 4 };

export function localBarrier(span: Span): Statement {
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

/** Work-items race to store the same value, which a compiler may assume that they never do unless it is volatile. */
function setVotes({ addressBytes }: VoteRules, value: number, span: Span): Statement {
  return {
    ...build.store(build.address(VOTES, addressBytes), build.constant(U32, value), span),
    volatile: true,
  };
}

/** Goes before the first vote, since workgroup memory need not start as zeros. */
export function prepareVotes(rules: VoteRules, span: Span): Block {
  return [inFirstWorkItem([setVotes(rules, 0, span)], span), localBarrier(span)];
}

/** Runs `then` in the whole group if `condition` holds in any work-item, or with `none` if it holds in none. */
export function branchOnVote(
  rules: VoteRules,
  quorum: 'any' | 'none',
  condition: Expression,
  then: Block,
  span: Span,
): Block {
  const tally = { ...build.load(build.address(VOTES, rules.addressBytes), span), volatile: true };
  const outcome = { name: quorum, type: BOOL };
  const slot = build.address(VOTE_OUTCOME, rules.addressBytes);
  const passed = build.compare(
    quorum === 'any' ? '!=' : '==',
    build.load(slot, span),
    build.constant(U32, 0),
  );
  return [
    build.branch(condition, [setVotes(rules, 1, span)], [], span),
    localBarrier(span),
    inFirstWorkItem([build.store(slot, tally, span), setVotes(rules, 0, span)], span),
    ...(rules.hasUniformLoad ? [] : [localBarrier(span)]),
    build.declare(outcome, passed, span),
    build.branch(build.read(outcome), then, [], span),
  ];
}
