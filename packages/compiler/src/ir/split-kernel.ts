/** A kernel as one thread runs it for a whole group: what `splitAtBarriers` makes and the CPU targets print. */
import type { Expression, Storage, Variable } from './expressions.js';
import type { BoundKernel, KernelDefinition } from './kernel.js';
import type { Span } from './span.js';
import type { Assign, Block, Call, Declare, Jump, Return } from './statements.js';

/**
 * Ordinary IR with no barrier, to be run once for each local id, in any order. In it `return` ends only that
 * work-item's turn, and `break` and `continue` belong to its own loops.
 *
 * It may read the group's variables that are in scope, and assign those that it does not read. All else that
 * it needs from earlier regions it loads from slots, by plain loads and stores. Two regions may each declare
 * the same variable.
 */
export interface Region {
  readonly kind: 'region';
  readonly body: Block;
  readonly span: Span;
}

export interface GroupIf {
  readonly kind: 'if';
  readonly condition: Expression;
  readonly then: GroupBlock;
  readonly otherwise: GroupBlock;
  readonly span: Span;
}

/** Unlike the IR's own loop, it may `break` anywhere in `continuing`. */
export interface GroupLoop {
  readonly kind: 'loop';
  readonly body: GroupBlock;
  readonly continuing: GroupBlock;
  readonly span: Span;
}

/**
 * All but a region run once for the group, with the IR's usual meaning and scopes, and never ask for the local
 * id. `return` ends the group.
 */
export type GroupStatement = Region | GroupIf | GroupLoop | Declare | Assign | Call | Jump | Return;
export type GroupBlock = readonly GroupStatement[];

export interface SplitKernel extends Omit<BoundKernel, 'body'> {
  /**
   * Set once the loops over the local id are written out. A region then runs once, and the ids are variables: these for
   * the group's.
   */
  readonly groupIds?: readonly Variable[];
  /**
   * Arrays with an element for each work-item, holding the variables (pointers too) and the private storage
   * that outlive a region. Their space is `private`, but nothing reserves them: like local memory, each exists
   * once for the group.
   */
  readonly slots: readonly Storage[];
  /** A single region when the kernel has no barrier or the group has one work-item. */
  readonly body: GroupBlock;
}

/** A kernel in any of the forms that it takes on its way to a printer. */
export type AnyKernel = KernelDefinition | BoundKernel | SplitKernel;

/** Rebuilds the group's code from the leaves up. `loops` counts the group's loops around a statement. */
export function mapGroup(
  block: GroupBlock,
  replace: (statement: GroupStatement, loops: number) => GroupBlock,
  loops = 0,
): GroupBlock {
  return block.flatMap((node) => {
    const map = (inner: GroupBlock): GroupBlock =>
      mapGroup(inner, replace, loops + Number(node.kind === 'loop'));
    if (node.kind === 'if')
      return replace({ ...node, then: map(node.then), otherwise: map(node.otherwise) }, loops);
    return replace(
      node.kind === 'loop' ? { ...node, body: map(node.body), continuing: map(node.continuing) } : node,
      loops,
    );
  });
}

/** The same tree with each region replaced by the statements given. */
export function mapRegions(
  block: GroupBlock,
  replace: (region: Region, loops: number) => GroupBlock,
): GroupBlock {
  return mapGroup(block, (node, loops) => (node.kind === 'region' ? replace(node, loops) : [node]));
}
