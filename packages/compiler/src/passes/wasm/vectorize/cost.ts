/** A rough count of the machine instructions that a block runs, to tell whether vectors would pay. */
import type { Expression } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import type { Block, Statement } from '../../../ir/statements.js';
import { operandsOf } from '../../../ir/traverse.js';
import { lanesOf } from '../../../ir/types.js';
import { instructionFor, needsLanes, shuffleOf } from '../instructions.js';
import { divisionShift } from '../legalize.js';
import { LANE_BITS } from './lane-bits.js';

/** How many rounds a loop is taken to run. */
export const LOOP_WEIGHT = 16;
const DIVISION = 4;
const CALL = 30;
/** Moving one lane into or out of a vector. */
const LANE_MOVE = 2;

function ownCost(node: Expression): number {
  switch (node.kind) {
    case 'constant':
    case 'read':
    case 'argument':
    case 'address':
    case 'workItem':
    case 'member':
    case 'bitcast':
      return 0;
    case 'splat':
      return node.operand.kind === 'constant' || node.operand.kind === 'load' ? 0 : 1;
    case 'construct':
      if (shuffleOf(node)) return 1;
      return node.operands.filter(({ kind }) => kind !== 'constant').length;
    case 'swizzle':
    case 'insert':
      return LANE_MOVE;
    default: {
      if (node.kind === 'offset' && node.index.kind === 'constant') return 0;
      if (instructionFor(node) === 'nop') return 0;
      const divides = node.kind === 'binary' && '/%'.includes(node.operator);
      const single = divides || (node.kind === 'intrinsic' && node.name === 'sqrt') ? DIVISION : 1;
      if (!needsLanes(node) || divisionShift(node) !== undefined) return single;
      const moves = [node, ...operandsOf(node)].filter((each) => each.type.kind === 'vector');
      return lanesOf(node.type) * (single + LANE_MOVE * moves.length);
    }
  }
}

function operandCost(node: Expression | Statement): number {
  if (node.kind === 'construct' && shuffleOf(node)) return 0;
  return operandsOf(node).reduce((sum, operand) => sum + ownCost(operand) + operandCost(operand), 0);
}

/** Assumes that every vector fits a register, and that each of the `fastPaths` is taken. */
export function costOf(block: Block, fastPaths?: ReadonlySet<Span>): number {
  const statementCost = (statement: Statement): number => {
    switch (statement.kind) {
      case 'if':
        return (
          1 +
          costOf(statement.then, fastPaths) +
          (fastPaths?.has(statement.span) ? 0 : costOf(statement.otherwise, fastPaths))
        );
      case 'loop':
        return LOOP_WEIGHT * (costOf(statement.body, fastPaths) + costOf(statement.continuing, fastPaths));
      case 'store':
        return 1;
      case 'call':
        return statement.callee.name === LANE_BITS.name ? 1 : CALL;
      case 'atomic':
        return 3;
      default:
        return 0;
    }
  };
  return block.reduce((sum, statement) => sum + operandCost(statement) + statementCost(statement), 0);
}
