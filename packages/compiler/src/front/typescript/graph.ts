/**
 * A kernel with its helpers inlined or shared, as structured statements over terms that are each computed once. A term means
 * what JavaScript would compute. How it is held is decided later, from its kind, its range and its uses.
 */
import { EMPTY, type Range, type Relation } from '../../ir/range.js';
import type { Span } from '../../ir/span.js';
import type { ArrayType, DataType } from './definition.js';

/** What a number is. Where two meet, the result is of the later kind. */
export const Kind = {
  boolean: 0,
  whole: 1,
  /** JavaScript's own value, though it may not be whole. */
  exact: 2,
  /** Made from whole numbers with `/`. Its uses decide whether it is exact or a fraction. */
  quotient: 3,
  f32: 4,
  f64: 5,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export type Rounding = 'floor' | 'ceil' | 'trunc' | 'round' | 'rint';

/**
 * How C code takes an operand. `int`, `uint` and `long` truncate and wrap. `fraction` is in the precision of the result,
 * `real` is a float that is wide enough for the operand, `odd` is a `float` that rounds to 16 bits as the operand
 * itself would, and `raw` is a pointer or a vector.
 */
export type Use =
  'int' | 'uint' | 'long' | 'index' | 'float' | 'double' | 'fraction' | 'real' | 'odd' | 'truth' | 'raw';

/** An operation that is one piece of OpenCL C whatever its operands are. */
export interface Native {
  /** With `$0` for the first operand, and `$T` for the type of the result. */
  readonly code: string;
  readonly takes: readonly Use[];
  /** `word` is an `int` or a `uint`, as its range says. Anything unlisted is the C type of a raw value. */
  readonly gives: 'bool' | 'word' | 'float' | 'double' | 'fraction' | 'void' | (string & {});
  readonly range?: (...operands: Range[]) => Range;
  /** What an `index` operand that names no element becomes, if not -1. */
  readonly stray?: number;
  /** A `load` stays where it is, and an `effect` is also kept if nothing uses it. `costly` is never done in vain. */
  readonly order?: 'costly' | 'load' | 'effect';
}

export interface Memory {
  readonly space: ArrayType['space'];
  readonly writable: boolean;
  /** Absent for a literal or a table, which holds any numbers. */
  readonly element?: DataType;
  /** Stands for the contents of private arrays and tables, which no other code sees. */
  readonly cell?: Term;
  readonly lanes: number;
}

/** A place where the variables that paths share are assigned, or where an element of a literal is. */
export interface Edge {
  readonly is: 'edge';
  readonly span: Span;
  /** With `count`, that many elements from the index on. */
  readonly element?: { readonly pointer: Term; readonly index: Term; readonly count?: number };
}

export interface Loop {
  readonly is: 'loop';
  readonly span: Span;
  /** Each has its first value, and then the one for the next turn if there can be one. */
  readonly carried: Term[];
  readonly results: Term[];
  readonly entry: Edge;
  readonly body: Statement[];
}

/** A helper's body that several calls share. Its parameters and results are each a `phi` with a `boundary`. */
export interface SharedBody {
  readonly is: 'body';
  readonly span: Span;
  readonly name: string;
  readonly parameters: readonly Term[];
  results: readonly Term[];
  readonly body: Statement[];
}

/** `entry` gives the parameters their values, and `back` the caller's `results` theirs. */
export interface Call {
  readonly is: 'call';
  readonly span: Span;
  readonly callee: SharedBody;
  readonly entry: Edge;
  readonly back: Edge;
  readonly results: readonly Term[];
}

export interface Collective {
  readonly scope: 'group' | 'sub_group';
  readonly action: 'reduce' | 'scan_inclusive' | 'scan_exclusive' | 'shuffle';
  readonly combine: 'add' | 'min' | 'max' | 'xor' | 'up' | 'down' | '';
}

export type Operation =
  | { readonly op: 'constant'; readonly value: number; readonly given: Kind }
  | { readonly op: 'native'; readonly native: Native }
  | { readonly op: '+' | '-' | '*' | '/' | '%' | '**' | 'negate' | 'abs' | 'min' | 'max' | 'truth' | 'not' }
  /** `quotient` rounds the quotient of its two inputs. */
  | { readonly op: 'round' | 'quotient'; readonly rounding: Rounding }
  | { readonly op: 'compare'; readonly relation: Relation }
  /** The inputs are the two choices, and then the condition. */
  | { readonly op: 'select' }
  /**
   * One input for each edge. `condition` chose between two, `loop` carries it from turn to turn, and `boundary` takes it
   * into or out of a shared body. A parameter's kind is given.
   */
  | {
      readonly op: 'phi';
      readonly edges: Edge[];
      readonly condition?: Term;
      readonly loop?: Loop;
      readonly boundary?: { readonly kind?: Kind };
    }
  /** Its input, on a path where comparing that with `bound` gave `outcome`. */
  | { readonly op: 'narrow'; readonly relation: Relation; readonly bound: Term; readonly outcome: boolean }
  /** The second input if all of `wholes` turn out to be whole, and otherwise the first. */
  | { readonly op: 'either'; readonly wholes: readonly Term[] }
  | { readonly op: 'alias' }
  /** All that is ever stored in some literals, with the edge that stores each. */
  | { readonly op: 'cell'; readonly edges: Edge[] }
  /** The inputs are a cell, a pointer and an index. */
  | { readonly op: 'element' }
  /** A pointer: a parameter, or storage for `count` elements. A table's inputs are its contents. */
  | { readonly op: 'array'; readonly count?: number; readonly parameter?: string }
  | { readonly op: 'collective'; readonly collective: Collective }
  /** `console.log`, with a piece of text on each side of every input. */
  | { readonly op: 'print'; readonly texts: readonly string[] };

export type Term = Operation & {
  readonly is: 'number';
  /** Rises in the order of execution. */
  readonly id: number;
  readonly span: Span;
  /** What fractions are in the function that it belongs to. */
  readonly real: Kind;
  inputs: Term[];
  /** The user's name for it. */
  name?: string;
  /** What it points into, if it is a pointer. */
  memory?: Memory;
  /** The body that a private array belongs to, unless that is the kernel's. */
  owner?: SharedBody;
  /** Whether it stands for a variable that was unset before a loop, and may yet turn out to be no number. */
  isUnset?: boolean;
  kind: Kind;
  range: Range;
};

export type TermOf<Op extends Term['op']> = Term & { readonly op: Op };

export interface Branch {
  readonly is: 'if';
  readonly span: Span;
  readonly condition: Term;
  readonly results: readonly Term[];
  /** The edge of a side that does nothing else. It gives the results their first values. */
  readonly entry?: Edge;
  readonly then: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

export type Statement =
  Term | Edge | Branch | Loop | SharedBody | Call | { readonly is: 'break' | 'return'; readonly span: Span };

export interface Graph {
  /** In the order of their ids. */
  readonly terms: readonly Term[];
  readonly body: readonly Statement[];
}

export function newTerm(operation: Operation, inputs: Term[], id: number, span: Span, real: Kind): Term {
  const term = { is: 'number', id, span, real, inputs, kind: Kind.boolean, range: EMPTY } as const;
  return Object.assign(term, operation);
}

/** Makes `term` stand for `other` from now on. */
export function redirect(term: Term, other: Term): void {
  Object.assign(term, { op: 'alias', inputs: [other] });
}

/** The term that an alias or a narrowed term stands for. */
export function rootOf(term: Term): Term {
  while (term.op === 'narrow' || term.op === 'alias') term = term.inputs[0]!;
  return term;
}

/** Whether its value is always that of one of its `sourcesOf`. */
export function isCarrier({ op }: Term): boolean {
  return (
    op === 'phi' || op === 'select' || op === 'narrow' || op === 'alias' || op === 'cell' || op === 'element'
  );
}

/** The inputs that its value is made of, without conditions, pointers and indices. */
export function sourcesOf({ op, inputs }: Term): readonly Term[] {
  if (op === 'select') return inputs.slice(0, 2);
  return op === 'element' || op === 'collective' || op === 'either' ? inputs.slice(0, 1) : inputs;
}

export function isFraction({ kind }: Term): boolean {
  return kind >= Kind.f32;
}

export function walk(
  block: readonly Statement[],
  visit: (statement: Statement, block: readonly Statement[]) => void,
): void {
  for (const statement of block) {
    visit(statement, block);
    if (statement.is === 'loop' || statement.is === 'body') walk(statement.body, visit);
    if (statement.is !== 'if') continue;
    walk(statement.then, visit);
    walk(statement.otherwise, visit);
  }
}

export function hasEffect(term: Term): boolean {
  return term.op === 'print' || (term.op === 'native' && term.native.order === 'effect');
}
