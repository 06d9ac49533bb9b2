/** Lists what a bound kernel does to memory that work-items share, and when. */
import type { Expression, Load, Storage } from '../../ir/expressions.js';
import type { Block, Statement } from '../../ir/statements.js';
import { mapBlocks, operandsOf, walkExpression } from '../../ir/traverse.js';
import { readIn } from '../mentions.js';
import { analyzeRoots } from '../roots.js';

/** A place in the order of the source. All that is in one outermost loop may come before all else in it. */
export interface Moment {
  readonly from: number;
  readonly to: number;
  /** The barriers that stand before it in the source. */
  readonly phase: number;
  /** Counts the statements, which may be shared between places and so cannot name them. */
  readonly place: number;
}

export interface MemoryEvent extends Moment {
  readonly node: Load | Statement;
  readonly pointer: Expression;
  readonly writes: boolean;
  /** Whether it can tell another work-item that data is ready. */
  readonly signals: boolean;
  /** Whether it can learn that. */
  readonly observes: boolean;
}

export interface Events {
  readonly accesses: ReadonlyMap<Storage, readonly MemoryEvent[]>;
  /** Fences and barriers. */
  readonly fences: readonly (Moment & { readonly isBarrier: boolean; readonly global: boolean })[];
}

/** Rebuilds a block with each statement replaced. A statement's own operands come before its blocks. */
export function mapPlaces(
  block: Block,
  replace: (statement: Statement, place: number, inLoop: boolean) => Block,
): Block {
  let place = 0;
  const visit = (statements: Block, inLoop: boolean): Block =>
    statements.flatMap((statement) =>
      replace(statement, place++, inLoop).map((each) =>
        mapBlocks(each, (inner) => visit(inner, inLoop || each.kind === 'loop')),
      ),
    );
  return visit(block, false);
}

export function listEvents(body: Block): Events {
  const rootsOf = analyzeRoots(body);
  const used = readIn(body);
  const accesses = new Map<Storage, MemoryEvent[]>();
  const fences: Events['fences'][number][] = [];
  let time = 0;
  let phase = 0;

  mapPlaces(body, (statement, place, inLoop) => {
    const next = (): Moment => {
      if (!inLoop) time += 2;
      return { from: time, to: inLoop ? time + 1 : time, phase, place };
    };
    const note = (
      moment: Moment,
      node: Load | Statement,
      pointer: Expression,
      { writes = false, signals = false, observes = false },
    ): void => {
      for (const storage of rootsOf(pointer) as ReadonlySet<Storage>) {
        if (storage.space !== 'global' && storage.space !== 'local') continue;
        // Volatile local memory is how a subgroup runs in step, which is no hand-over.
        const counts = signals && (node.kind === 'atomic' || storage.space === 'global');
        const event = { ...moment, node, pointer, writes, signals: counts, observes };
        if (!accesses.get(storage)?.push(event)) accesses.set(storage, [event]);
      }
    };

    const reading = next();
    for (const operand of operandsOf(statement)) {
      walkExpression(operand, (node) => {
        if (node.kind === 'load') note(reading, node, node.pointer, { observes: node.volatile });
      });
    }
    const moment = next();
    if (statement.kind === 'store') {
      note(moment, statement, statement.pointer, { writes: true, signals: statement.volatile });
    } else if (statement.kind === 'atomic') {
      const observes = statement.result && used.has(statement.result);
      note(moment, statement, statement.operands[0]!, { writes: true, signals: true, observes });
    } else if (statement.kind === 'matrix' && ['load', 'store'].includes(statement.operator)) {
      note(moment, statement, statement.operands[1]!, { writes: statement.operator === 'store' });
    } else if (statement.kind === 'fence' || (statement.kind === 'barrier' && !statement.subgroup)) {
      fences.push({ ...moment, isBarrier: statement.kind === 'barrier', global: statement.global });
      if (statement.kind === 'barrier') phase++;
    }
    return [statement];
  });
  return { accesses, fences };
}
