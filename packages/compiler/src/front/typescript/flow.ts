/**
 * Builds the graph along the paths of a function, and keeps track of what each variable holds and what each test has
 * shown. The only jumps that it makes are `break` and a kernel's `return`. Whatever else skips statements clears a
 * flag that guards the rest of its region.
 */
import { CompileError } from '../../compile-error.js';
import { exactly, exponentOf, type Relation } from '../../ir/range.js';
import type { Span } from '../../ir/span.js';
import { checkNesting } from '../c/limits.js';
import {
  Kind,
  newTerm,
  rootOf,
  type Edge,
  type Graph,
  type Loop,
  type Native,
  type Operation,
  type SharedBody,
  type Statement,
  type Term,
} from './graph.js';
import { commonShape, mapTerms, NOTHING, termsOf, UNSET, type Value } from './values.js';

const MAX_TERMS = 1_000_000;
/** Up to this many cheap operations are done on both sides of a test, in place of a branch. */
const MAX_SPECULATED = 16;
const MIRRORED = { '<': '>', '<=': '>=', '>': '<', '>=': '<=', '==': '==', '!=': '!=' } as const;

export interface Variable {
  readonly name: string;
}

interface Path {
  readonly values: Map<Variable, Value>;
  /** For a term that a test on this path has compared, the term that says so. */
  readonly narrowed: Map<Term, Term>;
}

/** A path where it joins others. */
interface Arrival extends Path {
  readonly edge: Edge;
}

export interface Region {
  readonly role: 'helper' | 'switch' | 'turn';
  readonly active: Variable;
}

interface OpenLoop {
  readonly role: 'loop';
  readonly exits: Arrival[];
}

/** Whether a literal stands for `1 / 2 ** k`, as minifiers write it and as generators scale their bits by. */
export function isScale(value: number): boolean {
  return value >= 2 ** -64 && value <= 2 ** -16 && exponentOf(exactly(1 / value)) !== undefined;
}

function isCheap(statement: Statement): boolean {
  if (statement.is !== 'number') return false;
  if (statement.op === 'native') return !statement.native.order;
  return !['element', 'collective', 'print', '%', '**', 'quotient'].includes(statement.op);
}

export class Flow {
  /** What fractions are in the function in hand. */
  real: Kind;
  isReachable = true;
  /** What `break`, `continue` and `return` may leave, outermost first. */
  readonly targets: (Region | OpenLoop)[] = [];
  /** The two sides of each `===` and `!==`. */
  readonly strictEqualities: { readonly sides: readonly Term[]; readonly span: Span }[] = [];
  /** The zero that stands for a variable on a path that has not assigned it. */
  readonly unset: Term;
  readonly #terms: Term[] = [];
  readonly #bodies: SharedBody[] = [];
  readonly #everywhere = new Set<Term>();
  readonly #booleans = new Set<Term>();
  readonly #constants = new Map<string, Term>();
  readonly #span: Span;
  #owner: SharedBody | undefined;
  #prologue: Statement[] = [];
  #block: Statement[] = [];
  #path: Path = { values: new Map(), narrowed: new Map() };
  #depth = 0;

  constructor(real: Kind, span: Span) {
    this.real = real;
    this.#span = span;
    this.unset = this.floating({ op: 'constant', value: 0, given: Kind.whole }, [], span);
  }

  get graph(): Graph {
    return { terms: this.#terms, body: [...this.#bodies, ...this.#prologue, ...this.#block] };
  }

  get terms(): readonly Term[] {
    return this.#terms;
  }

  /** Every term made from now on has this id or a higher one. */
  get nextId(): number {
    return this.#terms.length;
  }

  /** A term that has no place among the statements. */
  floating(operation: Operation, inputs: Term[], span: Span): Term {
    if (this.nextId >= MAX_TERMS)
      throw new CompileError('limit', `with its helpers, the kernel has over ${MAX_TERMS} operations`, span);
    const term = newTerm(operation, inputs, this.nextId, span, this.real);
    this.#terms.push(term);
    if (operation.op === 'constant' || operation.op === 'array') this.#everywhere.add(term);
    if (operation.op === 'array') term.owner = this.#owner;
    const isChoice = operation.op === 'select' || (operation.op === 'phi' && !operation.loop);
    if (isChoice && inputs.every((input) => this.isBoolean(input))) this.#booleans.add(term);
    return term;
  }

  make(operation: Operation, inputs: Term[], span: Span): Term {
    const term = this.floating(operation, inputs, span);
    this.#block.push(term);
    return term;
  }

  native(native: Native, inputs: Term[], span: Span): Term {
    return this.make({ op: 'native', native }, inputs, span);
  }

  /** Something that is the same all through the kernel, and is worked out at the start of the body in hand. */
  invariant(native: Native, inputs: Term[], span: Span): Term {
    const term = this.floating({ op: 'native', native }, inputs, span);
    this.#prologue.push(term);
    this.#everywhere.add(term);
    return term;
  }

  constant(
    value: number | boolean,
    fraction: Kind = isScale(Number(value)) ? Kind.quotient : this.real,
  ): Term {
    const isWhole = Number.isInteger(value) || !Number.isFinite(value);
    const given = typeof value === 'boolean' ? Kind.boolean : isWhole ? Kind.whole : fraction;
    const key = `${given} ${this.real} ${Object.is(value, -0) ? '-0' : value}`;
    let term = this.#constants.get(key);
    if (!term) {
      term = this.floating({ op: 'constant', value: Number(value), given }, [], this.#span);
      this.#constants.set(key, term);
    }
    return term;
  }

  isBoolean(term: Term): boolean {
    if (term.op === 'constant') return term.given === Kind.boolean;
    if (term.op === 'native') return term.native.gives === 'bool';
    return term.op === 'compare' || term.op === 'truth' || term.op === 'not' || this.#booleans.has(term);
  }

  not(condition: Term, span: Span): Term {
    if (condition.op === 'constant') return this.constant(!condition.value);
    return condition.op === 'not' ? condition.inputs[0]! : this.make({ op: 'not' }, [condition], span);
  }

  edge(span: Span, element?: Edge['element']): Edge {
    const edge: Edge = { is: 'edge', span, element };
    this.#block.push(edge);
    return edge;
  }

  /** `value`, with what the tests on this path have shown about it. */
  known(value: Value, { narrowed }: Path = this.#path): Value {
    return narrowed.size === 0 ? value : mapTerms(value, (term) => narrowed.get(rootOf(term)) ?? term);
  }

  read(variable: Variable): Value {
    return this.#path.values.get(variable) ?? UNSET;
  }

  write(variable: Variable, value: Value): void {
    for (const term of value.is === 'array' ? [value.pointer] : termsOf(value)) term.name ??= variable.name;
    this.#path.values.set(variable, value);
  }

  forget(variable: Variable): void {
    this.#path.values.delete(variable);
  }

  #narrow(given: Term, relation: Relation, bound: Term, outcome: boolean): void {
    // A quotient that has been rounded for the comparison says nothing about the quotient itself.
    if (given.op === 'constant' || given.op === 'either') return;
    const root = rootOf(given);
    const input = this.#path.narrowed.get(root) ?? given;
    this.#path.narrowed.set(
      root,
      this.floating({ op: 'narrow', relation, bound, outcome }, [input], given.span),
    );
  }

  #assume(first: Term, firstOutcome: boolean): void {
    const pending = [[first, firstOutcome] as const];
    for (const [condition, outcome] of pending) {
      const [a, b] = condition.inputs as [Term, Term];
      if (condition.op === 'not') pending.push([a, !outcome]);
      if (condition.op === 'truth' && outcome) this.#narrow(a, '!=', this.constant(0), true);
      if (condition.op === 'compare') {
        this.#narrow(a, condition.relation, b, outcome);
        this.#narrow(b, MIRRORED[condition.relation], a, outcome);
      }
      const test =
        condition.op === 'select' ? condition.inputs[2] : condition.op === 'phi' && condition.condition;
      const isRuledOut = (side: Term): boolean => side.op === 'constant' && Boolean(side.value) !== outcome;
      if (test && isRuledOut(b)) pending.push([test, true], [a, outcome]);
      else if (test && isRuledOut(a)) pending.push([test, false], [b, outcome]);
    }
  }

  #copy(): Path {
    return { values: new Map(this.#path.values), narrowed: new Map(this.#path.narrowed) };
  }

  #nested(block: Statement[], span: Span, build: () => void): void {
    const outer = this.#block;
    this.#block = block;
    checkNesting(++this.#depth, span);
    build();
    this.#depth--;
    this.#block = outer;
  }

  /** The term in `value` that goes with the one at `index` in a value of a wider shape. */
  #partOf(value: Value, index: number): Term {
    return value.is === 'number' ? value : (termsOf(value)[index] ?? this.unset);
  }

  /** What `values` become where their paths meet. A term that is the same on all of them is kept if `isKept`. */
  #merge(
    values: readonly Value[],
    paths: readonly Path[],
    span: Span,
    join: (terms: Term[]) => Term,
    isKept: (term: Term) => boolean = () => true,
  ): Value {
    const shape = commonShape(values, span);
    return mapTerms(shape, (_, index) => {
      const terms = values.map((value) => this.#partOf(value, index));
      if (terms.every((term) => term === terms[0]) && isKept(terms[0]!)) return terms[0]!;
      const joined = join(terms.map((term, at) => this.known(term, paths[at]) as Term));
      if (shape.is === 'array' && index === 0) joined.memory = shape.memory;
      return joined;
    });
  }

  /** Runs one side or the other, and gives what that gave. */
  branch(condition: Term, span: Span, then: () => Value | void, otherwise?: () => Value | void): Value {
    if (condition.op === 'constant') return (condition.value ? then() : otherwise?.()) ?? NOTHING;
    const before = this.#path;
    const [yes, no] = [then, otherwise].map((build, index) => {
      this.#path = before;
      this.#path = this.#copy();
      this.isReachable = true;
      const block: Statement[] = [];
      let value = NOTHING;
      this.#nested(block, span, () => {
        this.#assume(condition, index === 0);
        value = build?.() ?? NOTHING;
      });
      return { ...this.#path, block, value, isReachable: this.isReachable };
    }) as [Side, Side];
    type Side = Path & { block: Statement[]; value: Value; isReachable: boolean };

    if (!yes.isReachable || !no.isReachable) {
      const [ends, goesOn] = yes.isReachable ? [no, yes] : [yes, no];
      const test = yes.isReachable ? this.not(condition, span) : condition;
      this.#block.push({ is: 'if', span, condition: test, results: [], then: ends.block, otherwise: [] });
      for (const statement of goesOn.block) this.#block.push(statement);
      this.#path = goesOn;
      this.isReachable = goesOn.isReachable;
      return goesOn.value;
    }

    const both = [...yes.block, ...no.block];
    const isSpeculated = both.length <= MAX_SPECULATED && both.every(isCheap);
    const edges: Edge[] = [yes, no].map(() => ({ is: 'edge', span }));
    const results: Term[] = [];
    if (isSpeculated) this.#block.push(...both);
    else {
      const idle = [yes, no].findIndex(({ block }) => block.length === 0);
      const [then, otherwise] = [yes, no].map(({ block }, at) => (at === idle ? [] : [...block, edges[at]!]));
      this.#block.push({
        is: 'if',
        span,
        condition,
        results,
        entry: edges[idle],
        then: then!,
        otherwise: otherwise!,
      });
    }
    const join = (terms: Term[]): Term => {
      if (terms[0] === this.constant(true) && terms[1] === this.constant(false)) return condition;
      if (terms[0] === this.constant(false) && terms[1] === this.constant(true))
        return this.not(condition, span);
      if (isSpeculated) return this.make({ op: 'select' }, [...terms, condition], span);
      results.push(this.make({ op: 'phi', edges, condition }, terms, span));
      return results.at(-1)!;
    };
    this.#path = before;
    for (const variable of new Set([...yes.values.keys(), ...no.values.keys()])) {
      const values = [yes, no].map((side) => side.values.get(variable) ?? UNSET);
      this.write(variable, values[0] === values[1] ? values[0]! : this.#merge(values, [yes, no], span, join));
    }
    return this.#merge([yes.value, no.value], [yes, no], span, join);
  }

  /**
   * Repeats `turn` until it breaks. It may assign `variables`, and must leave each in the shape that it found. That
   * includes an array's length, unless it is `resized`.
   */
  loop(variables: readonly Variable[], resized: ReadonlySet<Variable>, span: Span, turn: () => void): void {
    const loop: Loop = { is: 'loop', span, carried: [], results: [], entry: { is: 'edge', span }, body: [] };
    const firsts = variables.map((variable) => {
      const value = this.known(this.read(variable));
      const first = mapTerms(value.is === 'unset' ? this.unset : value, (term, index) => {
        if (value.is === 'array' && index === 2 && !resized.has(variable)) return term;
        const carried = this.floating({ op: 'phi', edges: [loop.entry], loop }, [term], span);
        if (value.is === 'array' && index === 0) carried.memory = value.memory;
        carried.isUnset = value.is === 'unset' || term.isUnset;
        loop.carried.push(carried);
        return carried;
      });
      this.write(variable, first);
      return first;
    });
    const start = this.nextId;
    const before = this.#copy();
    const exits: Arrival[] = [];
    this.targets.push({ role: 'loop', exits });
    this.#nested(loop.body, span, () => {
      turn();
      if (!this.isReachable) return;
      const edge = this.edge(span);
      firsts.forEach((first, at) => {
        const next = this.known(this.read(variables[at]!));
        termsOf(first).forEach((carried, index) => {
          if (carried.op !== 'phi' || carried.loop !== loop) return;
          carried.inputs.push(this.#partOf(next, index));
          carried.edges.push(edge);
        });
      });
    });
    this.targets.pop();
    this.#block.push(loop);

    this.isReachable = exits.length > 0;
    this.#path = { values: before.values, narrowed: (exits.length === 1 ? exits[0]! : before).narrowed };
    const edges = exits.map(({ edge }) => edge);
    const join = (terms: Term[]): Term =>
      loop.results[loop.results.push(this.make({ op: 'phi', edges }, terms, span)) - 1]!;
    const isOutside = (term: Term): boolean => term.id < start || this.#everywhere.has(term);
    for (const variable of this.isReachable ? before.values.keys() : []) {
      const values = exits.map((exit) => exit.values.get(variable) ?? UNSET);
      this.write(variable, this.#merge(values, exits, span, join, isOutside));
    }
  }

  /** Makes a body that knows nothing of the path in hand. `build` gives its results. */
  apart(head: Pick<SharedBody, 'name' | 'parameters' | 'span'>, build: () => readonly Term[]): SharedBody {
    const made: SharedBody = { is: 'body', ...head, results: [], body: [] };
    const outer = [this.#owner, this.#prologue, this.#block, this.#path, this.#depth] as const;
    const targets = this.targets.splice(0);
    [this.#owner, this.#prologue, this.#block, this.#depth] = [made, made.body, [], 0];
    this.#path = { values: new Map(), narrowed: new Map() };
    made.results = build();
    for (const statement of this.#block) made.body.push(statement);
    this.#bodies.push(made);
    [this.#owner, this.#prologue, this.#block, this.#path, this.#depth] = outer;
    this.targets.push(...targets);
    return made;
  }

  /** Gives the edge into the callee. */
  call(callee: SharedBody, back: Edge, results: readonly Term[], span: Span): Edge {
    const entry: Edge = { is: 'edge', span };
    this.#block.push({ is: 'call', span, callee, entry, back, results });
    return entry;
  }

  /** Leaves the innermost loop. */
  breakLoop(span: Span): void {
    const { exits } = this.targets.findLast((target) => target.role === 'loop')!;
    exits.push({ ...this.#copy(), edge: this.edge(span) });
    this.#block.push({ is: 'break', span });
    this.isReachable = false;
  }

  breakUnless(condition: Term, span: Span): void {
    this.branch(
      condition,
      span,
      () => {},
      () => this.breakLoop(span),
    );
  }

  endKernel(span: Span): void {
    this.#block.push({ is: 'return', span });
    this.isReachable = false;
  }

  /** Statements that `leave` can skip the rest of. */
  region(role: Region['role'], build: (region: Region) => void): void {
    const region = { role, active: { name: 'active' } };
    this.write(region.active, this.constant(true));
    this.targets.push(region);
    build(region);
    this.targets.pop();
    this.forget(region.active);
  }

  leave(region: Region, span: Span): void {
    const left = this.targets.slice(this.targets.indexOf(region));
    for (const target of left) if (target.role !== 'loop') this.write(target.active, this.constant(false));
    if (left.some(({ role }) => role === 'loop')) this.breakLoop(span);
  }

  /** Whether the innermost region is still running. */
  get active(): Term {
    const region = this.targets.findLast((target) => target.role !== 'loop');
    return region ? (this.read(region.active) as Term) : this.constant(true);
  }

  /** Notes that no region has been left on this path. */
  resume(): void {
    for (const target of this.targets)
      if (target.role !== 'loop') this.write(target.active, this.constant(true));
  }

  /** Runs `step` on each item, for as long as the innermost region has not been left. */
  sequence<Item>(items: readonly Item[], span: Span, step: (item: Item) => void): void {
    for (const [index, item] of items.entries()) {
      const { active } = this;
      if (!this.isReachable || (active.op === 'constant' && !active.value)) return;
      if (active.op !== 'constant') {
        const region = this.targets.findLast((target) => target.role !== 'loop')!;
        const rest = (): void => (this.resume(), this.sequence(items.slice(index), span, step));
        this.branch(active, span, rest, () => this.write(region.active, this.constant(false)));
        return;
      }
      step(item);
    }
  }
}
