import * as build from '../../ir/build.js';
import type { Expression, Variable } from '../../ir/expressions.js';
import { hasJump } from '../../ir/jumps.js';
import type { Size3 } from '../../ir/kernel.js';
import type { GroupIf, GroupLoop, GroupStatement, Region } from '../../ir/split-kernel.js';
import type { If, Loop, Statement, Store } from '../../ir/statements.js';
import { F32, I32, type ScalarType } from '../../ir/types.js';
import { call } from './code.js';
import { ExpressionPrinter, LOCAL_IDS } from './expressions.js';
import { literal } from './scalars.js';
import type { Symbols } from './symbols.js';

type Statements = readonly (Statement | GroupStatement)[];

/** The JavaScript for each way out of the code being printed. */
interface Exits {
  readonly return: string;
  readonly continue: string;
}

/** Prints lowered statements as indented lines. */
export class StatementPrinter {
  readonly lines: string[] = [];
  readonly #symbols: Symbols;
  readonly #localSize: Size3;
  readonly #expressions: ExpressionPrinter;
  #indent: string;

  constructor(symbols: Symbols, localSize: Size3, depth: number) {
    this.#symbols = symbols;
    this.#localSize = localSize;
    this.#expressions = new ExpressionPrinter(symbols, localSize);
    this.#indent = '  '.repeat(depth);
  }

  /** `leave` is what a `return` without a value becomes. */
  body(block: Statements, leave: string): this {
    this.#block(block, { return: leave, continue: 'continue;' });
    return this;
  }

  #block(block: Statements, exits: Exits): void {
    for (const statement of block) this.#statement(statement, exits);
  }

  #statement(node: Statement | GroupStatement, exits: Exits): void {
    const { names } = this.#symbols;
    switch (node.kind) {
      case 'declare':
        // Starting with the right kind of value keeps the variable unboxed.
        return this.#declare(
          node.variable,
          node.value ? this.#text(node.value) : literal(node.variable.type as ScalarType, 0).text,
        );
      case 'assign':
        return this.#line(`${names.of(node.variable)} = ${this.#text(node.value)};`);
      case 'store':
        return this.#store(node);
      case 'call':
      case 'print': {
        const { text } = call(
          // The only prints are the probes that `instrument` adds.
          node.kind === 'call' ? names.of(node.callee) : `$launch.probes.${node.format}`,
          ...node.operands.map((each) => this.#expressions.print(each)),
        );
        return node.result ? this.#declare(node.result, text) : this.#line(`${text};`);
      }
      case 'if':
        return this.#branch(node, exits);
      case 'loop':
        return this.#loop(node, exits);
      case 'region':
        return this.#region(node, 2);
      case 'break':
        return this.#line('break;');
      case 'continue':
        return this.#line(exits.continue);
      case 'return':
        return this.#line(node.value ? `return ${this.#text(node.value)};` : exits.return);
      case 'reserve':
      case 'fence':
        return;
      default:
        throw new Error(`A ${node.kind} statement has not been lowered for JavaScript.`);
    }
  }

  #declare(variable: Variable, value: string): void {
    this.#line(`let ${this.#symbols.names.of(variable)} = ${value};`);
  }

  #store({ pointer, value: stored }: Store): void {
    // Bits that are only moved do not pass through a number, which may change a NaN's.
    let value =
      stored.kind === 'bitcast' && (stored.type as ScalarType).category === 'float' ? stored.operand : stored;
    if (value.kind === 'load' && value.type === F32) value = build.bitcast(I32, value);
    this.#line(
      `${this.#expressions.element(pointer, value.type as ScalarType).text} = ${this.#text(value)};`,
    );
  }

  #branch(node: If | GroupIf, exits: Exits): void {
    if (node.otherwise.at(-1)?.kind === 'if') return this.#chain(node, exits);
    this.#nest(`if (${this.#text(node.condition)}) {`, () => this.#block(node.then, exits));
    if (node.otherwise.length === 0) return;
    this.lines.pop();
    this.#nest('} else {', () => this.#block(node.otherwise, exits));
  }

  /** `else if` nests, in the IR and in an engine's parser. Leaving a labelled block keeps any chain flat. */
  #chain(first: If | GroupIf, exits: Exits): void {
    const label = this.#symbols.names.fresh('cases');
    this.#nest(`${label}: {`, () => {
      let node: Statements[number] | undefined = first;
      for (; node?.kind === 'if'; node = node.otherwise.at(-1)) {
        const { then } = node;
        this.#nest(`if (${this.#text(node.condition)}) {`, () => {
          this.#block(then, exits);
          this.#line(`break ${label};`);
        });
        this.#block(node.otherwise.slice(0, -1), exits);
      }
      if (node) this.#statement(node, exits);
    });
  }

  #loop({ body, continuing }: Loop | GroupLoop, exits: Exits): void {
    this.#nest('for (;;) {', () => {
      if (continuing.length > 0 && hasJump(body, 'continue')) {
        const label = this.#symbols.names.fresh('iteration');
        this.#nest(`${label}: {`, () => this.#block(body, { ...exits, continue: `break ${label};` }));
      } else {
        this.#block(body, { ...exits, continue: 'continue;' });
      }
      this.#block(continuing, exits);
    });
  }

  #region(region: Region, axis: number): void {
    if (axis < 0) return this.#nest('$workItem: {', () => this.body(region.body, 'break $workItem;'));
    const [id, size] = [LOCAL_IDS[axis], this.#localSize[axis]];
    if (size === 1) return this.#region(region, axis - 1);
    this.#nest(`for (let ${id} = 0; ${id} < ${size}; ${id}++) {`, () => this.#region(region, axis - 1));
  }

  #text(expression: Expression): string {
    return this.#expressions.print(expression).text;
  }

  #nest(opening: string, printInside: () => void): void {
    const outer = this.#indent;
    this.#line(opening);
    this.#indent += '  ';
    printInside();
    this.#indent = outer;
    this.#line('}');
  }

  #line(text: string): void {
    this.lines.push(this.#indent + text);
  }
}
