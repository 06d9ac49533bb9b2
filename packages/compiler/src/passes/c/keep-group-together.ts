/**
 * OpenCL leaves a barrier undefined unless the whole group reaches it, and CPU runtimes do go wrong.
 *
 * Guarantees that every work-item reaches every barrier, after early returns and where only some subgroups go, and
 * leaves alone a kernel with neither. Instead of jumping, a work-item notes its destination and skips all but
 * barriers until it is there. So the group goes through both arms of a branch that holds a barrier, and round such
 * a loop until all have left.
 *
 * PoCL needs that of every barrier that can be bypassed, even by the whole group: it copies what follows one for each
 * path, and may then send all work-items down the first one's. `unconditional` leaves it no such barrier.
 */
import * as build from '../../ir/build.js';
import type { Expression, Storage, Variable } from '../../ir/expressions.js';
import { exitsOf } from '../../ir/jumps.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block, If, Loop, Statement } from '../../ir/statements.js';
import { mapBlocks, someStatement } from '../../ir/traverse.js';
import { U32 } from '../../ir/types.js';
import { removeReturns } from '../remove-returns.js';
import { analyzeUniformity } from '../uniformity.js';

/** The destination of a work-item that is not skipping. */
const HERE = 0;

/** The destination of each kind of jump. */
type Targets = Readonly<Record<'return' | 'break' | 'continue', number>>;

function holds(kind: Statement['kind'], statement: Statement): boolean {
  return someStatement([statement], (each) => each.kind === kind);
}

function bypassesBarrier(statement: Statement): boolean {
  const { kind } = statement;
  if (kind !== 'loop' || !holds('barrier', statement))
    return kind === 'return' || (kind === 'if' && holds('barrier', statement));
  // The test that opens or ends a loop is no trouble.
  return exitsOf([...statement.body, ...statement.continuing]).length > 1;
}

export function keepGroupTogether(kernel: BoundKernel, unconditional = false): BoundKernel {
  const { body, localSize, addressBytes, span } = kernel;
  const head = body.slice(0, body.findLastIndex((statement) => holds('barrier', statement)) + 1);
  const mayPartGroup = (each: Statement): boolean =>
    each.kind === 'return' || (each.kind === 'barrier' && each.subgroup === true);
  const start = head.findIndex((statement) => holds('barrier', statement));
  const isBypassed = unconditional && someStatement(head.slice(start), bypassesBarrier);
  if (!isBypassed && !someStatement(head, mayPartGroup)) return kernel;
  const uniformity = analyzeUniformity(head, { localSize });
  const partsGroup = (each: Statement): boolean =>
    mayPartGroup(each) &&
    !(each.kind === 'return' ? uniformity.jumpsTogether(each) : uniformity.hasUniformControl(each));
  const isParted = someStatement(head, partsGroup);
  const barrier: Statement = { kind: 'barrier', local: true, global: false, span };
  if (!isBypassed && !isParted) {
    if (!unconditional || !head.some((statement) => holds('return', statement))) return kernel;
    // A group that returns before the first barrier meets the others only at the end, so one more there is enough.
    const tail = removeReturns({ body: body.slice(head.length), span }, undefined);
    return { ...kernel, body: [...head, ...tail, barrier] };
  }

  const destination: Variable = { name: 'skipping_to', type: U32 };
  const vote: Storage = { name: 'anyone_looping', type: U32, space: 'local', alignment: 4 };
  const leave: Statement = { kind: 'break', span };
  let lastTarget = HERE;

  const number = (value: number): Expression => build.constant(U32, value);
  const isBoundFor = (target: number): Expression =>
    build.compare('==', build.read(destination), number(target));
  const skipTo = (target: number): Statement => build.assign(destination, number(target), span);
  const when = (condition: Expression, ...then: Block): Statement => build.branch(condition, then, [], span);
  const arrive = (target: number): Statement => when(isBoundFor(target), skipTo(HERE));

  /** Barrier-free code, for the body of a loop that runs once: a jump out of it notes its target and breaks. */
  function noteJumps(block: Block, targets: Targets, inOwnLoop: boolean): Block {
    return block.flatMap((statement): Block => {
      const { kind } = statement;
      if (kind === 'return' || (!inOwnLoop && (kind === 'break' || kind === 'continue'))) {
        return [skipTo(targets[kind]), leave];
      }
      const noted = mapBlocks(statement, (inner) => noteJumps(inner, targets, inOwnLoop || kind === 'loop'));
      return kind === 'loop' && holds('return', statement)
        ? [noted, when(isBoundFor(targets.return), leave)]
        : [noted];
    });
  }

  /** What the code declares stays in scope for the code after the next barrier. */
  function unlessSkipping(code: Block, targets: Targets): Block {
    if (code.length === 0) return code;
    const declarations: Statement[] = [];
    const actions = code.flatMap((statement): Block => {
      if (statement.kind === 'reserve') declarations.push(statement);
      else if (statement.kind === 'declare') {
        declarations.push({ ...statement, value: undefined });
        if (statement.value) return [build.assign(statement.variable, statement.value, span)];
      } else if ('result' in statement && statement.result) {
        declarations.push(build.declare(statement.result, undefined, span));
        const result = { ...statement.result };
        return [{ ...statement, result }, build.assign(statement.result, build.read(result), span)];
      } else return [statement];
      return [];
    });
    const once: Loop = {
      kind: 'loop',
      body: [...noteJumps(actions, targets, false), leave],
      continuing: [],
      span,
    };
    return [...declarations, when(isBoundFor(HERE), once)];
  }

  function branch({ condition, then, otherwise }: If, targets: Targets): Block {
    const [second, end] = [++lastTarget, ++lastTarget];
    return [
      when(isBoundFor(HERE), when(build.unary('not', condition), skipTo(second))),
      ...together(then, targets),
      when(isBoundFor(HERE), skipTo(end)),
      arrive(second),
      ...together(otherwise, targets),
      arrive(end),
    ];
  }

  function loop(statement: Loop, outer: Targets): Block {
    const targets = { ...outer, break: ++lastTarget, continue: ++lastTarget };
    const slot = build.address(vote, addressBytes);
    // Work-items race to store the same value, which a compiler may assume that they never do.
    const setVote = (value: number): Statement => ({
      ...build.store(slot, number(value), span),
      volatile: true,
    });
    const outcome = { ...build.load(slot, span), volatile: true };
    const staysTogether =
      !isParted &&
      uniformity.hasUniformControl(statement) &&
      exitsOf([...statement.body, ...statement.continuing]).every((exit) => uniformity.jumpsTogether(exit));
    const test = staysTogether
      ? [when(build.unary('not', isBoundFor(HERE)), leave)]
      : [
          setVote(0),
          barrier,
          when(isBoundFor(HERE), setVote(1)),
          barrier,
          when(build.compare('==', outcome, number(0)), leave),
        ];
    const round = [
      barrier,
      ...test,
      ...together(statement.body, targets),
      arrive(targets.continue),
      ...together(statement.continuing, targets),
    ];
    return [{ kind: 'loop', body: round, continuing: [], span }, arrive(targets.break)];
  }

  function together(block: Block, targets: Targets): Block {
    const output: Block[] = [];
    let start = 0;
    block.forEach((statement, index) => {
      if (!holds('barrier', statement)) return;
      output.push(unlessSkipping(block.slice(start, index), targets));
      start = index + 1;
      if (statement.kind === 'if') output.push(branch(statement, targets));
      else output.push(statement.kind === 'loop' ? loop(statement, targets) : [statement]);
    });
    return [...output.flat(), ...unlessSkipping(block.slice(start), targets)];
  }

  const end = ++lastTarget;
  return {
    ...kernel,
    keptTogether: true,
    body: [
      build.declare(destination, number(HERE), span),
      ...together(body, { return: end, break: end, continue: end }),
    ],
  };
}
