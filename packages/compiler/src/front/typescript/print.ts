/** Prints a lowered graph as a kernel. A slot that is used once, in its own block, is written where it is used. */
import type { Span } from '../../ir/span.js';
import type { KernelText, ParameterType } from './definition.js';
import {
  hasEffect,
  isFraction,
  walk,
  type Call,
  type Edge,
  type Graph,
  type Loop,
  type SharedBody,
  type Statement,
  type Term,
} from './graph.js';
import { declarationOfHandle } from './images.js';
import type { Lowering, Move, Slot } from './lowering.js';
import { parameterName, safeName, type Unit } from './unit.js';
import { spell } from './values.js';

const REFERENCE = /#(\d+)#/g;
/** Keeps expressions shallow, for every later walk of them. */
const MAX_INLINED_DEPTH = 8;
/** For a sum over a group: the least size of a subgroup, and the most subgroups of that size in a group. */
const MIN_SUBGROUP_SIZE = 4;
const MAX_SUBGROUPS = 256;

const referencesIn = (code = ''): number[] => Array.from(code.matchAll(REFERENCE), ([, id]) => Number(id));
const namesIn = (code: string): string[] => code.match(/\b[A-Za-z_]\w*/g) ?? [];

/** Whether its value depends on when, or by which work-items, it is computed. */
function isOrdered(term: Term): boolean {
  if (term.op === 'native') return term.native.order === 'load' || term.native.order === 'effect';
  return term.op === 'element' || term.op === 'collective' || term.op === 'print';
}

const isAccess = (term: Term): boolean =>
  term.op === 'native' && isOrdered(term) && term.inputs[0]?.memory !== undefined;

function declarationOf(type: ParameterType): string {
  if ('handle' in type) return declarationOfHandle(type);
  if ('element' in type) return `${type.space} ${type.writable ? '' : 'const '}${spell(type.element)} *`;
  // Not every device can take a half by value.
  return spell(type.dtype === 'f16' ? { ...type, dtype: 'f32' } : type);
}

class Printer {
  readonly #unit: Unit;
  readonly #to: Lowering;
  readonly #conditions = new Map<Statement, string>();
  /** For each slot, the block of each use. */
  readonly #uses = new Map<number, (readonly Statement[])[]>();
  readonly #texts = new Map<number, { readonly text: string; readonly depth: number }>();
  /** The order in which names were declared. */
  readonly #declared = new Map<string, number>();
  readonly #functionNames = new Map<SharedBody, string>();
  /** The definitions of the shared bodies that have been passed, each after those that it calls. */
  functions = '';
  /** The loads that are written where they are used, each with the place of that use. */
  readonly #joined = new Map<Term, Span>();

  constructor(unit: Unit, to: Lowering, { body }: Graph) {
    this.#unit = unit;
    this.#to = to;
    walk(body, (statement) => {
      if (statement.is === 'if') this.#conditions.set(statement, to.get(statement.condition, 'truth'));
      if (statement.is !== 'number' || !hasEffect(statement)) return;
      const gives = statement.op === 'native' && statement.native.gives !== 'void';
      to.get(statement, gives ? to.facts.homeOf(statement) : 'raw');
    });
    to.finish();
    walk(body, (statement, block) => {
      for (const id of this.#codesOf(statement).flatMap(referencesIn))
        if (!this.#uses.get(id)?.push(block)) this.#uses.set(id, [block]);
    });
  }

  #movesOf(edge: Edge | undefined): readonly Move[] {
    return (edge && this.#to.moves.get(edge)) ?? [];
  }

  #codesOf(statement: Statement): (string | undefined)[] {
    if (statement.is === 'number') return this.#to.slotsOf(statement).map(({ code }) => code);
    const edge = statement.is === 'edge' ? statement : 'entry' in statement ? statement.entry : undefined;
    const moves = [
      ...this.#movesOf(edge),
      ...this.#movesOf(statement.is === 'call' ? statement.back : undefined),
    ];
    const moved = moves.flatMap(({ target, index, value }) => [target, index, value]);
    return [this.#conditions.get(statement), ...moved];
  }

  #expand(code: string): string {
    return code.replace(REFERENCE, (_, id) => this.#texts.get(Number(id))!.text);
  }

  #name({ id, term }: Slot): string {
    const text = this.#unit.freshName(term.name ?? 'value');
    this.#texts.set(id, { text, depth: 0 });
    this.#declared.set(text, this.#declared.size);
    return text;
  }

  /** The declarations of the arrays in `space`. */
  storage(space: string, owner?: SharedBody): string {
    const slots = this.#to.slots.filter(
      ({ term }) =>
        term.op === 'array' && term.memory!.space === space && (space !== 'private' || term.owner === owner),
    );
    return slots
      .map((slot) => `${this.#unit.mark(slot.term.span)}${slot.type} ${this.#name(slot)}${slot.dimensions};`)
      .join('');
  }

  #slot(slot: Slot, block: readonly Statement[]): string {
    const { id, term, type, code } = slot;
    if (code === undefined || this.#texts.has(id)) return '';
    const references = referencesIn(code);
    const before = references.map((each) => this.#slot(this.#to.slots[each]!, block)).join('');
    const text = this.#expand(code);
    const mark = this.#unit.mark(term.span);
    const uses = this.#uses.get(id) ?? [];
    const depth = 1 + Math.max(0, ...references.map((each) => this.#texts.get(each)!.depth));
    if (uses.length === 0) {
      this.#texts.set(id, { text: '', depth });
      return hasEffect(term) ? `${before}${mark}${text};` : before;
    }
    const isCopy = /^#\d+#$/.test(code) && depth === 1;
    const needsCast = !isCopy || this.#to.slots[references[0]!]!.type !== type;
    const user = this.#joined.get(term);
    // As in C, a product with a name stays apart from its sum. Compilers for CPUs then make vectors of the lanes.
    const staysApart =
      (isOrdered(term) && !user) || (term.op === '*' && isFraction(term) && term.name !== undefined);
    const isInlined =
      isCopy || (uses.length === 1 && uses[0] === block && !staysApart && depth <= MAX_INLINED_DEPTH);
    if (!isInlined) return `${before}${mark}${type} ${this.#name(slot)} = ${text};`;
    const located = user ? mark + text + this.#unit.mark(user) : text;
    this.#texts.set(id, needsCast ? { text: `((${type})(${located}))`, depth } : { text, depth: 0 });
    return before;
  }

  /** The variables of `terms`, with the first values that `entry` gives them. */
  #variables(terms: readonly Term[], entry?: Edge): string {
    const firsts = new Map(
      this.#movesOf(entry).map(({ target, value }) => [target, ` = ${this.#expand(value)}`]),
    );
    return this.#slotsOf(terms)
      .map((slot) => `${slot.type} ${this.#name(slot)}${firsts.get(`#${slot.id}#`) ?? ''};`)
      .join('');
  }

  /** All the values are found before any variable changes. */
  #assignments(moves: readonly Move[]): string {
    const assigned = new Set<string>();
    const sides = moves.map(({ target, value }) => {
      const [name, code] = [this.#expand(target), this.#expand(value)];
      const isSpoiled = namesIn(code).some((each) => assigned.has(each));
      assigned.add(name);
      if (!isSpoiled) return ['', `${name} = ${code};`];
      const next = this.#unit.freshName(`${name}_next`);
      return [`${this.#to.slots[referencesIn(target)[0]!]!.type} ${next} = ${code};`, `${name} = ${next};`];
    });
    return [0, 1].flatMap((side) => sides.map((each) => each[side])).join('');
  }

  #stores(edge: Edge): string {
    const count = edge.element?.count;
    const stores = this.#movesOf(edge).map(({ target, index, value }) => {
      if (count === undefined) return this.#expand(`${target}[${index}] = ${value};`);
      return this.#expand(`for (int wl_at = 0; wl_at < ${count}; wl_at++) ${target}[wl_at] = ${value};`);
    });
    return stores.join('');
  }

  /**
   * Finds the loads that only a store or a branch uses, with no effect in between. Written within it, as they would be
   * in C, they let later passes see a loop's limit, and share one check of bounds.
   */
  #joinLoads(block: readonly Statement[]): void {
    const run = new Set<Statement>();
    for (const statement of block) {
      // A collective over the group has barriers.
      if (statement.is === 'number' && !hasEffect(statement) && statement.op !== 'collective') {
        run.add(statement);
        continue;
      }
      const isUser = statement.is === 'if' || (statement.is === 'number' && isAccess(statement));
      const used = isUser ? referencesIn(this.#codesOf(statement)[0]) : [];
      for (const id of used) {
        const { term, code } = this.#to.slots[id]!;
        if (!run.has(term) || this.#uses.get(id)!.length > 1) continue;
        if (isAccess(term)) this.#joined.set(term, statement.span);
        used.push(...referencesIn(code));
      }
      run.clear();
    }
  }

  #loop({ carried, results, entry, body }: Loop): string {
    const outside = this.#declared.size;
    const variables = this.#variables([...carried, ...results], entry);
    const last = body.at(-1);
    const turn = last?.is === 'edge' && !last.element ? last : undefined;
    const statements = this.block(body, turn);
    // A step that needs nothing from the turn goes in the loop's head, where later passes look for counters.
    const isStep = ({ target, value }: Move): boolean =>
      namesIn(this.#expand(value)).every(
        (name) => name === this.#expand(target) || !(this.#declared.get(name)! >= outside),
      );
    const moves = this.#movesOf(turn);
    const steps = moves.filter(isStep).map(({ target, value }) => this.#expand(`${target} = ${value}`));
    const rest = this.#assignments(moves.filter((move) => !isStep(move)));
    return `${variables} for (;; ${steps.join(', ')}) { ${statements} ${rest} }`;
  }

  #slotsOf(terms: readonly Term[]): Slot[] {
    return terms.flatMap((term) => this.#to.slotsOf(term));
  }

  /** It has a parameter for each form that an argument is needed in, and a pointer for each form of a result. */
  #function(shared: SharedBody): string {
    const name = `wl_call_${this.#unit.freshName(shared.name)}`;
    this.#functionNames.set(shared, name);
    const given = this.#slotsOf(shared.parameters).map((slot) => `${slot.type} ${this.#name(slot)}`);
    const taken = this.#slotsOf(shared.results).map((slot) => {
      const pointer = this.#name(slot);
      this.#texts.set(slot.id, { text: `(*${pointer})`, depth: 0 });
      return `${slot.type} *${pointer}`;
    });
    const arrays = this.storage('private', shared);
    return `void ${name}(${[...given, ...taken].join(', ')}) { ${arrays} ${this.block(shared.body)} }`;
  }

  #call({ callee, entry, back, results }: Call): string {
    const values = new Map(this.#movesOf(entry).map(({ target, value }) => [target, this.#expand(value)]));
    const given = this.#slotsOf(callee.parameters).map(({ id }) => values.get(`#${id}#`));
    const places = this.#variables(callee.results);
    const taken = this.#slotsOf(callee.results).map(({ id }) => `&${this.#texts.get(id)!.text}`);
    const call = `${this.#functionNames.get(callee)}(${[...given, ...taken].join(', ')});`;
    return places + call + this.#variables(results, back);
  }

  #statement(statement: Statement, block: readonly Statement[]): string {
    if (statement.is === 'number')
      return this.#to
        .slotsOf(statement)
        .map((slot) => this.#slot(slot, block))
        .join('');
    const mark = this.#unit.mark(statement.span);
    switch (statement.is) {
      case 'edge':
        return (
          mark + (statement.element ? this.#stores(statement) : this.#assignments(this.#movesOf(statement)))
        );
      case 'if': {
        const head = `${mark}${this.#variables(statement.results, statement.entry)}`;
        const test = this.#expand(this.#conditions.get(statement)!);
        const [then, otherwise] = [statement.then, statement.otherwise].map((side) => this.block(side));
        const isEmpty = (code: string): boolean => !code.includes(';');
        if (isEmpty(then!)) return isEmpty(otherwise!) ? head : `${head} if (!${test}) { ${otherwise} }`;
        return `${head} if (${test}) { ${then} }${isEmpty(otherwise!) ? '' : ` else { ${otherwise} }`}`;
      }
      case 'body':
        this.functions += mark + this.#function(statement);
        return '';
      case 'call':
        return mark + this.#call(statement);
      case 'loop':
        return mark + this.#loop(statement);
      default:
        return `${mark}${statement.is};`;
    }
  }

  block(block: readonly Statement[], omitted?: Statement): string {
    this.#joinLoads(block);
    return block
      .map((statement) => (statement === omitted ? '' : this.#statement(statement, block)))
      .join('');
  }
}

/** The statements of a function that has no helpers, tables or local memory. */
export function printBody(unit: Unit, to: Lowering, graph: Graph): string {
  const printer = new Printer(unit, to, graph);
  return printer.storage('private') + printer.block(graph.body);
}

export function printKernel(
  unit: Unit,
  to: Lowering,
  graph: Graph,
  kernel: KernelText,
  head: string,
): string {
  const name = unit.freshName(kernel.name);
  const parameters = Object.entries(kernel.parameters).map(([key, type], index) => {
    if (safeName(key) === key) unit.freshName(key);
    return `${declarationOf(type)} ${parameterName(key, index)}`;
  });
  const printer = new Printer(unit, to, graph);
  const [tables, ...arrays] = ['constant', 'local', 'private'].map((space) => printer.storage(space));
  const body = printer.block(graph.body);
  const subgroups = Math.min(MAX_SUBGROUPS, Math.ceil(to.groupSize / MIN_SUBGROUP_SIZE));
  const own = [...new Set(body.match(/\bwl_(parts_\w+|draws)/g))].map((each) =>
    each === 'wl_draws'
      ? `uint ${each} = 0;`
      : `local ${each.replace('wl_parts_', '')} ${each}[${subgroups}];`,
  );
  const size = kernel.localSize
    ? `__attribute__((reqd_work_group_size(${kernel.localSize.join(', ')})))`
    : '';
  return `${tables}${printer.functions}${head}${size} kernel void ${name}(${parameters.join(', ')}) { ${own.join('')} ${arrays.join('')} ${body} }`;
}
