import { assign, branch, declare, read, unary } from '../../../ir/build.js';
import type { Expression, Read, Variable } from '../../../ir/expressions.js';
import type { Span } from '../../../ir/span.js';
import type { Block, Statement } from '../../../ir/statements.js';
import { operandsOf } from '../../../ir/traverse.js';
import type { ValueType } from '../../../ir/types.js';
import { checkNesting } from '../limits.js';

/** No operator or built-in adds more than as much again, so no tree is deeper than 48. */
const CUT_DEPTH = 24;

interface Shape {
  readonly depth: number;
  readonly loads: boolean;
}

const LEAF: Shape = { depth: 1, loads: false };

/** A point between two statements. */
export interface Mark {
  readonly position: number;
  readonly effects: number;
}

/** Costs next to nothing to repeat: a leaf, a view of one, or an address such as `&a[i].b`. */
function isTrivial(node: Expression): boolean {
  if (node.kind === 'member') return isTrivial(node.pointer);
  if (node.kind === 'offset') return operandsOf(node.index).length === 0 && isTrivial(node.pointer);
  const isView = node.kind === 'swizzle' || node.kind === 'splat' || node.kind === 'bitcast';
  return isView ? isTrivial(node.operand) : operandsOf(node).length === 0;
}

export function isJump(statement: Statement | undefined): boolean {
  return statement?.kind === 'break' || statement?.kind === 'continue' || statement?.kind === 'return';
}

/** Collects the statements of one function, and makes the temporaries that keep its expressions simple. */
export class Body {
  readonly #shapes = new Map<Expression, Shape>();
  readonly #temporaries = new Set<Variable>();
  #statements: Statement[] = [];
  #depth = 0;
  #effects = 0;
  /** What is being lowered, for the statements that have no better place in the source. */
  span: Span;
  /** Set while a label may yet make what follows a jump reachable. */
  keepsUnreachable = false;

  constructor(span: Span) {
    this.span = span;
  }

  /** Drops what cannot be reached. */
  emit(statement: Statement): void {
    if (statement.kind === 'store' || statement.kind === 'barrier' || 'operands' in statement)
      this.#effects++;
    if (this.#isLive) this.#statements.push(statement);
  }

  emitAll(block: Block): void {
    for (const statement of block) this.emit(statement);
  }

  assign(variable: Variable, value: Expression): void {
    this.emit(assign(variable, value, this.span));
  }

  when(condition: Expression, lower: () => void): void {
    const { span } = this;
    this.emit(branch(condition, this.block(lower), [], span));
  }

  breakUnless(condition: Expression, span: Span): void {
    const negated = condition.kind === 'unary' ? condition.operand : unary('not', condition);
    this.emit(branch(negated, [{ kind: 'break', span }], [], span));
  }

  /** Sends what `lower` emits to `statements`, which will end up `levels` deeper than the current block. */
  into<Result>(statements: Statement[], lower: () => Result, levels = 1): Result {
    const outer = this.#statements;
    const { span } = this;
    checkNesting((this.#depth += levels), span);
    this.#statements = statements;
    const result = lower();
    this.#statements = outer;
    this.#depth -= levels;
    this.span = span;
    return result;
  }

  block(lower: () => void, levels = 1): Statement[] {
    const statements: Statement[] = [];
    this.into(statements, lower, levels);
    return statements;
  }

  /** A variable for the caller to declare. */
  fresh(name: string, type: ValueType): Variable {
    const variable = { name, type };
    this.#temporaries.add(variable);
    return variable;
  }

  /** Evaluates `value` here, so that no later statement changes it. */
  snapshot(value: Expression, name = 'value'): Read {
    const variable = this.fresh(name, value.type);
    this.emit(declare(variable, value, this.span));
    return read(variable);
  }

  /** Something that may be repeated in place of `value`, until a variable is assigned. */
  share(value: Expression, name?: string): Expression {
    return isTrivial(value) ? value : this.snapshot(value, name);
  }

  isTemporary(value: Expression): value is Read {
    return value.kind === 'read' && this.#temporaries.has(value.variable);
  }

  /** Turns a temporary into the user's variable that would otherwise be a copy of it. */
  adopt(temporary: Variable, name: string): Variable {
    this.#temporaries.delete(temporary);
    return Object.assign(temporary, { name });
  }

  /** `value`, through a temporary if its tree has grown deep. */
  shallow(value: Expression): Expression {
    return this.#shapeOf(value).depth > CUT_DEPTH ? this.snapshot(value, 'partial') : value;
  }

  loads(value: Expression): boolean {
    return this.#shapeOf(value).loads;
  }

  mark(): Mark {
    return { position: this.#statements.length, effects: this.#effects };
  }

  /** Whether a statement since `mark` may have written to memory. */
  wroteSince(mark: Mark): boolean {
    return this.#effects !== mark.effects;
  }

  /** What `value` was at `mark`, in the current block. Marks after that one are no longer valid. */
  valueAt(mark: Mark, value: Expression): Expression {
    if (!this.wroteSince(mark) || !this.loads(value)) return value;
    const variable = this.fresh('value', value.type);
    if (this.#isLive) this.#statements.splice(mark.position, 0, declare(variable, value, this.span));
    return read(variable);
  }

  get #isLive(): boolean {
    return this.keepsUnreachable || !isJump(this.#statements.at(-1));
  }

  #shapeOf(node: Expression): Shape {
    if (node.kind === 'read' || node.kind === 'constant') return LEAF;
    let shape = this.#shapes.get(node);
    if (shape) return shape;
    let depth = 0;
    let loads = node.kind === 'load';
    for (const operand of operandsOf(node)) {
      const inner = this.#shapeOf(operand);
      depth = Math.max(depth, inner.depth);
      loads ||= inner.loads;
    }
    this.#shapes.set(node, (shape = { depth: depth + 1, loads }));
    return shape;
  }
}
