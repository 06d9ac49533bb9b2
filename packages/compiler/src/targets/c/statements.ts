/** Prints a function's body, recovering the loops and `else if` chains that its author wrote. */
import type { Expression, Variable } from '../../ir/expressions.js';
import { breakCondition, hasJump, negate } from '../../ir/jumps.js';
import type { Assign, Block, If, Loop, Statement, Store } from '../../ir/statements.js';
import { F16, type ValueType } from '../../ir/types.js';
import { analyzeLoopVariables } from '../../passes/mentions.js';
import { call, type Code } from './code.js';
import type { Dialect } from './dialect.js';
import { laneName, type ExpressionPrinter } from './expressions.js';
import { printMma } from './mma.js';

/** Past this, a chain of `else { …; if` is laid flat: Clang refuses more than 256 open brackets. */
const MAX_ELSE_DEPTH = 16;

/** For `if (exit) break`, the condition on which the loop goes on. */
function loopCondition(statement: Statement | undefined): Expression | undefined {
  const exit = breakCondition(statement);
  return exit && negate(exit);
}

function isSimple(statement: Statement): statement is Assign | Store {
  return statement.kind === 'assign' || statement.kind === 'store';
}

class BodyPrinter {
  readonly lines: string[] = [];
  readonly #dialect: Dialect;
  readonly #expressions: ExpressionPrinter;
  readonly #staysIn: (variable: Variable, loop: Loop) => boolean;
  #depth = 0;
  #continue = 'continue';

  constructor(body: Block, dialect: Dialect, expressions: ExpressionPrinter) {
    this.#dialect = dialect;
    this.#expressions = expressions;
    this.#staysIn = analyzeLoopVariables(body);
    this.#indented(() => this.#statements(body));
  }

  #line(text: string): void {
    this.lines.push('  '.repeat(this.#depth) + text);
  }

  #indented(print: () => void): void {
    this.#depth++;
    print();
    this.#depth--;
  }

  #braces(head: string, print: () => void, tail = ''): void {
    this.#line(`${head} {`.trimStart());
    this.#indented(print);
    this.#line(`}${tail}`);
  }

  #text(expression: Expression): string {
    return this.#expressions.print(expression).text;
  }

  #declaration(variable: Variable, value: Code | undefined): string {
    const { types } = this.#expressions;
    return types.declare(variable.type, types.names.of(variable)) + (value ? ` = ${value.text}` : '');
  }

  #statements(block: Block): void {
    for (let index = 0; index < block.length; index++) {
      const [statement, next] = [block[index]!, block[index + 1]];
      if (
        statement.kind === 'declare' &&
        statement.value &&
        next?.kind === 'loop' &&
        this.#isCounter(statement.variable, next)
      ) {
        this.#loop(next, this.#declaration(statement.variable, this.#expressions.print(statement.value)));
        index++;
      } else {
        this.#statement(statement);
      }
    }
  }

  #isCounter(variable: Variable, loop: Loop): boolean {
    return (
      loop.continuing.every(isSimple) &&
      loop.continuing.some((step) => step.kind === 'assign' && step.variable === variable) &&
      this.#staysIn(variable, loop)
    );
  }

  #statement(statement: Statement): void {
    const { print, types } = this.#expressions;
    const yielding = (result: Variable | undefined, code: Code): void =>
      this.#line(`${result ? this.#declaration(result, code) : code.text};`);
    switch (statement.kind) {
      case 'declare':
        return this.#line(
          `${this.#declaration(statement.variable, statement.value && print(statement.value))};`,
        );
      case 'reserve':
        return this.#line(`${types.declareStorage(statement.storage)};`);
      case 'assign':
      case 'store':
        return this.#line(`${this.#simple(statement)};`);
      case 'if':
        return this.#if(statement);
      case 'loop':
        return this.#loop(statement, '');
      case 'break':
        return this.#line('break;');
      case 'continue':
        return this.#line(`${this.#continue};`);
      case 'return':
        return this.#line(statement.value ? `return ${this.#text(statement.value)};` : 'return;');
      case 'call': {
        const name = types.names.atFileScope(statement.callee, 'function');
        return yielding(statement.result, call(name, ...statement.operands.map(print)));
      }
      case 'atomic':
        return yielding(statement.result, this.#dialect.atomic(statement, this.#expressions));
      case 'barrier':
      case 'fence':
        return this.#line(`${this.#dialect.synchronize(statement, types)};`);
      case 'print':
        throw new Error('printf has not been lowered.');
      case 'matrix':
        return yielding(undefined, printMma(statement, this.#dialect, this.#expressions));
      case 'collective':
        return yielding(statement.result, this.#dialect.shuffle(statement.operands.map(print), types));
    }
  }

  /** An assignment or a store as an expression, so that it can be a loop's step. */
  #simple(statement: Assign | Store): string {
    const { value } = statement;
    if (statement.kind === 'store') {
      const special = this.#dialect.access?.(statement, value, this.#expressions);
      return special?.text ?? this.#update(this.#expressions.accessed(statement).text, value);
    }
    const { variable } = statement;
    const name = this.#expressions.types.names.of(variable);
    if (value.kind === 'insert' && value.vector.kind === 'read' && value.vector.variable === variable) {
      return this.#update(`${name}.${laneName(value.lane, value.type.length)}`, value.value);
    }
    return this.#update(name, value);
  }

  #update(target: string, value: Expression): string {
    const isPlain = (type: ValueType): boolean => type !== F16 && (type.kind !== 'scalar' || type.size >= 4);
    const isCompound =
      value.kind === 'binary' &&
      isPlain(value.type) &&
      (this.#dialect.masksShifts || (value.operator !== '<<' && value.operator !== '>>')) &&
      this.#text(value.left) === target;
    if (!isCompound) return `${target} = ${this.#text(value)}`;
    const right = this.#text(value.right);
    const isStep =
      /^1u?$/.test(right) && /^\w+$/.test(target) && (value.operator === '+' || value.operator === '-');
    return isStep ? `${target}${value.operator}${value.operator}` : `${target} ${value.operator}= ${right}`;
  }

  #if(first: If): void {
    if (this.#depth > MAX_ELSE_DEPTH && first.otherwise.at(-1)?.kind === 'if') return this.#flatChain(first);
    let [keyword, rest]: [string, Block] = ['if', [first]];
    for (let link = rest[0]; rest.length === 1 && link?.kind === 'if'; link = rest[0]) {
      const { then } = link;
      this.#line(`${keyword} (${this.#text(link.condition)}) {`);
      this.#indented(() => this.#statements(then));
      [keyword, rest] = ['} else if', link.otherwise];
    }
    if (rest.length > 0) this.#braces('} else', () => this.#statements(rest));
    else this.#line('}');
  }

  #flatChain(first: If): void {
    const label = this.#expressions.types.names.fresh('end_if');
    this.#braces('', () => {
      let rest: Block = [first];
      for (let link = rest.at(-1); link?.kind === 'if'; link = rest.at(-1)) {
        const { then } = link;
        this.#statements(rest.slice(0, -1));
        this.#braces(`if (${this.#text(link.condition)})`, () => {
          this.#statements(then);
          this.#line(`goto ${label};`);
        });
        rest = link.otherwise;
      }
      this.#statements(rest);
    });
    this.#line(`${label}:;`);
  }

  #loop({ body, continuing, unroll }: Loop, initializer: string): void {
    const outer = this.#continue;
    this.#continue = 'continue';
    if (unroll !== undefined) this.#line(unroll === 'full' ? '#pragma unroll' : `#pragma unroll ${unroll}`);
    const repeatCondition = continuing.length === 1 ? loopCondition(continuing[0]) : undefined;
    if (repeatCondition) {
      this.#braces('do', () => this.#statements(body), ` while (${this.#text(repeatCondition)});`);
    } else {
      const condition = loopCondition(body[0]);
      const rest = condition ? body.slice(1) : body;
      const test = condition ? this.#text(condition) : '';
      if (continuing.length > 0 && continuing.every(isSimple)) {
        const step = continuing.map((each) => this.#simple(each)).join(', ');
        this.#braces(`for (${initializer}; ${test}; ${step})`, () => this.#statements(rest));
      } else {
        this.#braces(condition ? `while (${test})` : 'for (;;)', () =>
          this.#bodyThenContinuing(rest, continuing),
        );
      }
    }
    this.#continue = outer;
  }

  #bodyThenContinuing(body: Block, continuing: Block): void {
    if (continuing.length > 0 && hasJump(body, 'continue')) {
      const label = this.#expressions.types.names.fresh('next');
      this.#continue = `goto ${label}`;
      // C++ forbids a jump past a declaration that is still in scope.
      this.#braces('', () => this.#statements(body));
      this.#line(`${label}:;`);
    } else {
      this.#statements(body);
    }
    this.#statements(continuing);
  }
}

/** The lines between a function's braces. */
export function printBody(body: Block, dialect: Dialect, expressions: ExpressionPrinter): string[] {
  return new BodyPrinter(body, dialect, expressions).lines;
}
