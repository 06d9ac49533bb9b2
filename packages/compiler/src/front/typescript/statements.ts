import type { Expression, IfStatement, Statement, SwitchStatement } from 'acorn';
import { commonType, convert, operandOf, scalarOf, typeOf } from './conversions.js';
import { declareAll } from './declarations.js';
import { condition, evaluate, perform, refuseConstruct } from './expressions.js';
import type { Routine } from './routine.js';
import { isFloat, loadedType, type Literal } from './values.js';

function block(routine: Routine, body: readonly Statement[]): string {
  return routine.inScope(() => `{ ${body.map((each) => translate(routine, each)).join('\n')} }`);
}

/** A run of `else if` stays flat, since nesting is limited. */
function branches(routine: Routine, node: IfStatement): string {
  const arms: string[] = [];
  let rest: Statement | null | undefined = node;
  for (; rest?.type === 'IfStatement'; rest = rest.alternate)
    arms.push(`if (${condition(routine, rest.test)}) ${block(routine, [rest.consequent])}`);
  return [...arms, ...(rest ? [block(routine, [rest])] : [])].join(' else ');
}

function selection(routine: Routine, { discriminant, cases }: SwitchStatement): string {
  const selector = scalarOf(routine, evaluate(routine, discriminant), discriminant);
  if (isFloat(typeOf(routine, selector, discriminant)))
    routine.fail(discriminant, 'a switch takes an integer. Convert this with t.i32()');
  const valueOf = (test: Expression): Literal => {
    const value = evaluate(routine, test);
    return value.kind === 'literal' && !isFloat(typeOf(routine, value, test))
      ? value
      : routine.fail(test, 'a case must be a whole constant of 32 bits');
  };
  const values = cases.flatMap(({ test }) => (test ? [valueOf(test)] : []));
  const type = commonType(routine, [selector, ...values], discriminant, 'u32');
  const label = (test: Expression): string =>
    `${routine.mark(test)}case ${convert(routine, valueOf(test), type, test)}`;
  const body = routine.inScope(() =>
    cases
      .map(
        ({ test, consequent }) =>
          `${test ? label(test) : 'default'}: ; ${consequent.map((each) => translate(routine, each)).join('\n')}`,
      )
      .join('\n'),
  );
  return `switch (${convert(routine, selector, type, discriminant)}) { ${body} }`;
}

/** What a kernel returns is ignored: minifiers return the last expression. */
export function giveBack(routine: Routine, value: Expression | null | undefined): string {
  const { returns } = routine.signature;
  if (!returns || !value) return `${value ? perform(routine, value) : ''} return;`;
  return `return ${convert(routine, operandOf(routine, evaluate(routine, value), value), loadedType(returns), value)};`;
}

export function translate(routine: Routine, node: Statement): string {
  const mark = routine.mark(node);
  // What a loop's head makes is made anew on each turn, as in its body.
  const eachTurn = (test: Expression): string => routine.inScope(() => condition(routine, test));
  switch (node.type) {
    case 'EmptyStatement':
      return '';
    case 'ExpressionStatement':
      return mark + perform(routine, node.expression);
    case 'VariableDeclaration':
      return mark + declareAll(routine, node);
    case 'BlockStatement':
      return block(routine, node.body);
    case 'IfStatement':
      return mark + branches(routine, node);
    case 'SwitchStatement':
      return mark + selection(routine, node);
    case 'ReturnStatement':
      return mark + giveBack(routine, node.argument);
    case 'BreakStatement':
      return `${mark}break;`;
    case 'ContinueStatement':
      return `${mark}continue;`;
    case 'WhileStatement':
      return `${mark}while (${eachTurn(node.test)}) ${block(routine, [node.body])}`;
    case 'DoWhileStatement':
      return `${mark}do ${block(routine, [node.body])} while (${eachTurn(node.test)});`;
    case 'ForStatement':
      return routine.inScope(() => {
        const { init, test, update } = node;
        const start = !init
          ? ''
          : init.type === 'VariableDeclaration'
            ? declareAll(routine, init)
            : perform(routine, init);
        const holds = test ? eachTurn(test) : '';
        const body = block(routine, [node.body]);
        return `{ ${start} ${mark}for (; ${holds}; ${update ? `({ ${routine.inScope(() => perform(routine, update))} })` : ''}) ${body} }`;
      });
    default:
      return refuseConstruct(routine, node);
  }
}
