/**
 * The state of one function's translation. A variable's type is the widest of all that is assigned to it, so the
 * body is translated again and again until no pass learns anything new.
 */
import type { Node } from 'acorn';
import { fail } from '../c/errors.js';
import type { SourceFile } from '../../ir/span.js';
import type { DataType } from './definition.js';
import { safeName, type Unit } from './unit.js';
import { reachOf, spell, type NumberType, type PointerType, type Value } from './values.js';

export interface Binding {
  /** Where it is declared. */
  readonly node: Node;
  readonly name: string;
  /** How many scopes enclose it. */
  readonly depth: number;
  /** What it stands for, if it needs no variable. */
  readonly alias?: Value;
}

export type VariableType = NumberType | PointerType;

export interface Signature {
  readonly isKernel: boolean;
  readonly returns: DataType | null;
  /** What fractions are computed in, where no operand is a float. */
  readonly real: 'f32' | 'f64';
}

const SIGN_READ = /#(\d+)#/g;

/** Equal for types that nothing tells apart. */
function keyOf(type: VariableType): string {
  return 'element' in type
    ? [keyOf(type.element as NumberType), spell(type), type.inferred?.start, type.depth].join()
    : [spell(type), reachOf(type)].join();
}

export class Routine {
  readonly unit: Unit;
  readonly signature: Signature;
  readonly #file: SourceFile;
  readonly #types = new Map<Node, VariableType>();
  readonly #reassigned = new Set<Node>();
  readonly #counters = new Set<Node>();
  readonly #signsRead = new Set<Node>();
  /** Array literals that share a pointer share a type, which is kept under one of them. */
  readonly #leaders = new Map<Node, Node>();
  #reads: Node[] = [];
  #objection: readonly [Node, string] | undefined;
  #learned = false;
  #names = new Map<string, number>();
  /** The function's own is first. */
  scopes: Map<string, Binding>[] = [];
  /** Declarations that belong at the top of the function. */
  hoisted: string[] = [];
  /** The name that the expression in hand is about to be given. */
  declaring: string | undefined;
  /** How many operations with a side effect have been translated. */
  effects = 0;

  constructor(unit: Unit, file: SourceFile, signature: Signature) {
    this.unit = unit;
    this.#file = file;
    this.signature = signature;
  }

  untilSettled(pass: () => string): string {
    for (;;) {
      const roles = this.#reassigned.size + this.#counters.size;
      this.#start();
      const code = pass().replace(SIGN_READ, (_, index) => {
        const node = this.#leaderOf(this.#reads[Number(index)]!);
        this.#learned ||= !this.#signsRead.has(node);
        this.#signsRead.add(node);
        return '';
      });
      // A variable whose role was mistaken may have given others a type that they do not need.
      if (this.#reassigned.size + this.#counters.size > roles) {
        this.#types.clear();
        this.#signsRead.clear();
      } else if (!this.#learned) return this.#objection ? this.fail(...this.#objection) : code;
    }
  }

  #start(): void {
    this.#learned = false;
    this.#objection = undefined;
    this.#names = new Map();
    this.#reads = [];
    this.scopes = [new Map<string, Binding>()];
    this.hoisted = [];
  }

  /** For a fault that wider types may yet remove. */
  failIfSettled(site: Node, message: string): void {
    this.#objection ??= [site, message];
  }

  fail({ start, end }: Node, message: string): never {
    return fail(message, { file: this.#file, start, end });
  }

  mark({ start, end }: Node): string {
    return this.unit.mark({ file: this.#file, start, end });
  }

  freshName(hint: string): string {
    const base = safeName(hint);
    let name = base;
    for (let count = this.#names.get(base) ?? 1; this.#names.has(name); this.#names.set(base, count))
      name = `${base}_${++count}`;
    this.#names.set(name, this.#names.get(name) ?? 1);
    return name;
  }

  find(name: string): Binding | undefined {
    return this.scopes.findLast((scope) => scope.has(name))?.get(name);
  }

  inScope(translate: () => string): string {
    this.scopes.push(new Map());
    const code = translate();
    this.scopes.pop();
    return code;
  }

  isReassigned(node: Node): boolean {
    return this.#reassigned.has(node);
  }

  reassign(node: Node): void {
    this.#reassigned.add(node);
  }

  isCounter(node: Node): boolean {
    return this.#counters.has(node);
  }

  countWith(node: Node): void {
    this.#counters.add(node);
  }

  /** A mark for code that needs the sign of a `mixed` variable. It counts only if that code is used. */
  markSignRead(node: Node): string {
    return `#${this.#reads.push(node) - 1}#`;
  }

  isSignRead(node: Node): boolean {
    return this.#signsRead.has(this.#leaderOf(node));
  }

  #leaderOf(node: Node): Node {
    const next = this.#leaders.get(node);
    return next ? this.#leaderOf(next) : node;
  }

  shareType(first: Node, second: Node): void {
    const [leader, follower] = [this.#leaderOf(first), this.#leaderOf(second)].sort(
      (a, b) => a.start - b.start,
    );
    if (leader === follower) return;
    this.#leaders.set(follower!, leader!);
    this.#learned = true;
  }

  typeAt(node: Node): VariableType | undefined {
    return this.#types.get(this.#leaderOf(node));
  }

  setType(node: Node, type: VariableType): void {
    const known = this.typeAt(node);
    if (known && keyOf(known) === keyOf(type)) return;
    this.#types.set(this.#leaderOf(node), type);
    this.#learned = true;
  }
}
