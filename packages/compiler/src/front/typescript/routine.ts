/** The state of one function's translation: a kernel, or one call of a helper. */
import type { Node } from 'acorn';
import type { Span } from '../../ir/span.js';
import { fail } from '../c/errors.js';
import type { GridLimits, KernelText } from './definition.js';
import type { Flow, Variable } from './flow.js';
import type { Term } from './graph.js';
import type { ParsedFunction } from './parse.js';
import type { Sharing } from './sharing.js';
import { describe, type Value } from './values.js';

export interface Binding extends Variable {
  /** Where it is declared. */
  readonly node: Node;
  /** What it stands for, if it is never assigned. Otherwise the flow knows. */
  readonly value?: Value;
}

/** What a kernel and its helpers share. */
export interface Translation {
  readonly kernel: KernelText;
  readonly limits: GridLimits;
  /** Whether it is a function of numbers for someone else's kernel, and so has no grid, options or output. */
  readonly isRestated: boolean;
  readonly flow: Flow;
  /** What is made once, by its name or by what it is made from. */
  readonly shared: Map<unknown, Value>;
  /** Each index into local memory, with the length that it must stay below if that is known. */
  readonly localAccesses: { readonly index: Term; readonly count?: number }[];
  /** These outlive an attempt at the translation. */
  readonly parsed: Map<object, ParsedFunction>;
  /** For a variable that a loop has been seen to give another shape, a value of that shape. */
  readonly shapes: Map<Node, Value>;
  /** The variables that a loop has been seen to give an array of another length. */
  readonly resized: Set<Node>;
  readonly sharing: Sharing;
}

export class Routine {
  readonly translation: Translation;
  readonly flow: Flow;
  readonly parsed: ParsedFunction;
  /** The function's own is first. */
  readonly scopes = [new Map<string, Binding>()];
  readonly namespaces: Partial<Record<'Math' | 'Number', Value>> = {};
  /** What a helper does with the value that it returns. */
  giveBack: ((value: Value, site: Node) => void) | undefined;
  /** The name that the expression in hand is about to be given. */
  declaring: string | undefined;
  /** How many expressions enclose the one in hand. */
  depth = 0;

  constructor(translation: Translation, parsed: ParsedFunction) {
    this.translation = translation;
    this.flow = translation.flow;
    this.parsed = parsed;
  }

  span({ start, end }: Node): Span {
    return { file: this.parsed.file, start, end };
  }

  fail(site: Node, message: string): never {
    return fail(message, this.span(site));
  }

  once<Made extends Value>(key: unknown, make: () => Made): Made {
    const { shared } = this.translation;
    if (!shared.has(key)) shared.set(key, make());
    return shared.get(key) as Made;
  }

  find(name: string): Binding | undefined {
    return this.scopes.findLast((scope) => scope.has(name))?.get(name);
  }

  inScope(translate: () => void): void {
    this.scopes.push(new Map());
    translate();
    this.closeScope();
  }

  closeScope(): void {
    for (const binding of this.scopes.pop()!.values()) this.flow.forget(binding);
  }

  number(value: Value, site: Node): Term {
    if (value.is === 'number') return value;
    if (value.is === 'unset') return this.flow.constant(0);
    const cure = value.is === 'vector' ? '. Use its lanes, or t.add, t.mul and the like' : '';
    return this.fail(site, `expected a number, but this is ${describe(value)}${cure}`);
  }

  /** A number stands for itself in every lane. */
  lanes(value: Value, count: number, site: Node): readonly Term[] {
    if (value.is !== 'vector' || count === 1) return Array<Term>(count).fill(this.number(value, site));
    if (value.lanes.length === count) return value.lanes;
    return this.fail(site, `expected a vector of ${count} lanes, but this is ${describe(value)}`);
  }
}
