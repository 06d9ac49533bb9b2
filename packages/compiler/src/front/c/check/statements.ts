import type { Expression } from '../../../ir/expressions.js';
import { hasJump } from '../../../ir/jumps.js';
import type { Loop, Statement } from '../../../ir/statements.js';
import { someStatement } from '../../../ir/traverse.js';
import { fail, refuse } from '../errors.js';
import type * as Syntax from '../syntax/tree.js';
import { transfer } from './aggregates.js';
import type { Context } from './context.js';
import { emitChain } from './control-flow.js';
import { coerce } from './conversions.js';
import { resolveSpecifiers } from './declarators.js';
import { integerConstant, lowerCondition, lowerEffects, lowerOperand, lowerValue } from './expressions.js';
import { nothing, type Operand } from './operands.js';
import { valueOf } from './places.js';
import { lowerSwitch } from './switch.js';
import { isValueType, spell } from './types.js';
import { declareItem } from './variables.js';

export function lowerStatement(context: Context, node: Syntax.Statement): void {
  const { span } = node;
  context.span = span;
  switch (node.kind) {
    case 'declaration': {
      const base = resolveSpecifiers(context, node.specifiers);
      for (const item of node.items) declareItem(context, node.specifiers, base, item);
      return;
    }
    case 'block':
      // Variables are told apart by identity, so braces need no block of their own.
      return context.scoped(() => {
        for (const inner of node.body) lowerStatement(context, inner);
      });
    case 'expression':
      return void lowerEffects(context, node.expression);
    case 'if': {
      const arms = node.arms.map(({ condition, body, span }) => ({
        condition: () => lowerCondition(context, condition),
        body: () => lowerStatement(context, body),
        span,
      }));
      return emitChain(context, arms, () => node.otherwise && lowerStatement(context, node.otherwise));
    }
    case 'for':
    case 'do':
      return context.scoped(() => lowerLoop(context, node));
    case 'switch':
      return lowerSwitch(context, node);
    case 'case':
      if (context.switch?.kind !== 'nested') fail('this label is not inside a switch', span);
      return context.switch.addLabel(node);
    case 'assembly':
      return refuse('inline assembly is not supported; use a built-in, or write a native kernel', span);
    case 'goto':
      return refuse("'goto' is not supported; use break, continue, return or a flag", span);
    case 'break':
    case 'continue':
      if (!context.jumps[node.kind])
        fail(`'${node.kind}' is not inside a loop${node.kind === 'break' ? ' or a switch' : ''}`, span);
      return context.emit({ kind: node.kind, span });
    case 'return':
      return lowerReturn(context, node);
  }
}

function unrollCount(context: Context, hint: Syntax.Expression | 'full' | undefined): Loop['unroll'] {
  if (typeof hint !== 'object') return hint;
  const count = integerConstant(context, hint, 'an unroll count');
  return count < 0n ? fail(`an unroll count cannot be ${count}`, hint.span) : Math.max(Number(count), 1);
}

function lowerLoop(context: Context, node: Syntax.StatementOf<'for' | 'do'>): void {
  const { span } = node;
  const unroll = unrollCount(context, node.unroll);
  const body: Statement[] = [];
  const continuing: Statement[] = [];
  const emitTest = (): Expression | undefined => {
    const condition = node.condition && lowerCondition(context, node.condition);
    if (condition && !(condition.kind === 'constant' && condition.value))
      context.breakUnless(condition, node.condition.span);
    return condition;
  };

  if (node.start) lowerStatement(context, node.start);
  if (node.kind === 'for') context.into(body, emitTest);
  context.into(continuing, () => node.step && lowerEffects(context, node.step));
  const outer = context.jumps;
  context.jumps = { break: true, continue: true };
  context.into(body, () => lowerStatement(context, node.body));
  context.jumps = outer;
  const repeats = node.kind === 'do' ? context.into(continuing, emitTest) : undefined;

  // `do { ... } while (0)` is how a macro makes one statement of several.
  const runsOnce = repeats?.kind === 'constant' && !repeats.value && continuing.length === 1;
  if (runsOnce && !hasJump(body, 'break') && !hasJump(body, 'continue')) context.emitAll(body);
  else context.emit({ kind: 'loop', body, continuing, unroll, span });
}

function lowerReturn(context: Context, { value, span }: Syntax.StatementOf<'return'>): void {
  const { definition, signature } = context.function!;
  const { result } = signature;
  if (result.kind === 'void') {
    if (value && lowerOperand(context, value).type.kind !== 'void') {
      fail(`'${definition.name}' returns void, so it cannot return a value`, value.span);
    }
  } else if (!value) fail(`'${definition.name}' must return a value of type '${spell(result)}'`, span);
  else if (isValueType(result)) {
    return context.emit({ kind: 'return', value: coerce(context, result, lowerValue(context, value)), span });
  } else transfer(context, context.returnPlace!, lowerOperand(context, value));
  context.emit({ kind: 'return', span });
}

/** GNU C's `({ ... })`, whose value is that of its last statement. */
export function lowerStatementExpression(
  context: Context,
  { body, span }: Syntax.ExpressionOf<'statements'>,
  used: boolean,
): Operand {
  if (!context.function) fail('a statement expression must be inside a function', span);
  const outer = context.switch;
  context.switch = undefined;
  let result: Operand = nothing(span);
  const block = context.block(() =>
    context.scoped(() => {
      for (const [index, node] of body.entries()) {
        if (!used || index < body.length - 1 || node.kind !== 'expression') lowerStatement(context, node);
        else {
          result = lowerOperand(context, node.expression);
          if (result.type.kind === 'void' || result.type.kind === 'struct') continue;
          const value = valueOf(context, result);
          result = { ...value, expression: context.snapshot(value.expression) };
        }
      }
    }),
  );
  context.switch = outer;
  if (
    hasJump(block, 'break') ||
    hasJump(block, 'continue') ||
    someStatement(block, ({ kind }) => kind === 'return')
  )
    refuse('a jump out of a statement expression is not supported; use do { ... } while (0)', span);
  context.emitAll(block);
  return result;
}
