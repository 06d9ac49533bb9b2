import type { BinaryOperator } from '../../../ir/expressions.js';
import { fail } from '../errors.js';
import type { Cursor } from './cursor.js';
import { isVectorType, parseInitializerList, parseTypeName, startsSpecifiers } from './declarations.js';
import { MEASURES } from './keywords.js';
import { parseBlock } from './statements.js';
import type { Expression, InfixOperator, Link, TypeName } from './tree.js';

const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  ['||', '&&', '|', '^', '&', '== !=', '< <= > >=', '<< >>', '+ -', '* / %'].flatMap((operators, level) =>
    operators.split(' ').map((operator) => [operator, level] as const),
  ),
);

const ASSIGNMENTS: ReadonlySet<string> = new Set('= += -= *= /= %= &= |= ^= <<= >>='.split(' '));

function chain(first: Expression, links: readonly Link[]): Expression {
  return links.length === 0 ? first : { kind: 'chain', first, links, span: links.at(-1)!.span };
}

export function parseExpression(cursor: Cursor): Expression {
  const first = parseAssignment(cursor);
  const links: Link[] = [];
  while (cursor.at(','))
    links.push({ operator: ',', span: cursor.next().span, operand: parseAssignment(cursor) });
  return chain(first, links);
}

export function parseAssignment(cursor: Cursor): Expression {
  return cursor.nested(() => {
    const left = parseInfix(cursor, 0);
    const { text, span } = cursor.token;
    if (cursor.accept('?')) {
      const whenTrue = parseExpression(cursor);
      cursor.expect(':');
      return { kind: 'conditional', condition: left, whenTrue, whenFalse: parseAssignment(cursor), span };
    }
    if (!ASSIGNMENTS.has(text)) return left;
    cursor.next();
    const operator = text === '=' ? undefined : (text.slice(0, -1) as BinaryOperator);
    return { kind: 'assign', operator, target: left, value: parseAssignment(cursor), span };
  });
}

export function parseParenthesized(cursor: Cursor): Expression {
  cursor.expect('(');
  const inner = parseExpression(cursor);
  cursor.expect(')');
  return inner;
}

function parseInfix(cursor: Cursor, lowest: number): Expression {
  const first = parseUnary(cursor);
  const links: Link[] = [];
  for (;;) {
    const level = PRECEDENCE.get(cursor.token.text);
    if (level === undefined || level < lowest) return chain(first, links);
    const { text, span } = cursor.next();
    links.push({
      operator: text as InfixOperator,
      span,
      operand: cursor.nested(() => parseInfix(cursor, level + 1)),
    });
  }
}

function parseOperand(cursor: Cursor): Expression {
  return cursor.nested(() => parseUnary(cursor));
}

export function acceptParenthesizedType(cursor: Cursor): TypeName | undefined {
  if (!cursor.at('(') || !startsSpecifiers(cursor, cursor.peek())) return undefined;
  cursor.next();
  const type = parseTypeName(cursor);
  if (type.declarator.name)
    fail(`expected ')' after the type, found '${type.declarator.name}'`, type.declarator.span);
  cursor.expect(')');
  return type;
}

function parseUnary(cursor: Cursor): Expression {
  const { text, span } = cursor.token;
  switch (text) {
    case '++':
    case '--':
      cursor.next();
      return {
        kind: 'step',
        operator: text === '++' ? '+' : '-',
        postfix: false,
        target: parseOperand(cursor),
        span,
      };
    case '+':
    case '-':
    case '!':
    case '~':
    case '*':
    case '&': {
      cursor.next();
      const operand = parseOperand(cursor);
      const declarator = text === '&' && operand.kind === 'name' && cursor.names.find(operand.name);
      if (typeof declarator === 'object') declarator.addressTaken = true;
      return { kind: 'unary', operator: text, operand, span };
    }
  }
  const measure = MEASURES.get(text);
  if (measure) cursor.next();
  const type = acceptParenthesizedType(cursor);
  const literal = type && acceptLiteral(cursor, type);
  if (measure)
    return { kind: 'measure', operator: measure, operand: literal ?? type ?? parseOperand(cursor), span };
  if (type) return literal ?? { kind: 'cast', type, operand: parseOperand(cursor), span };
  return parsePostfix(cursor, parsePrimary(cursor));
}

/** A compound or vector literal, after its type. */
function acceptLiteral(cursor: Cursor, type: TypeName): Expression | undefined {
  const { span } = type.specifiers;
  if (cursor.at('{')) {
    return parsePostfix(cursor, { kind: 'compound', type, initializer: parseInitializerList(cursor), span });
  }
  const opensList = cursor.at('(') && !startsSpecifiers(cursor, cursor.peek());
  if (!opensList || !isVectorType(cursor, type.specifiers, type.declarator)) return undefined;
  return parsePostfix(cursor, { kind: 'vector', type, operands: parseArguments(cursor), span });
}

export function parseArguments(cursor: Cursor): Expression[] {
  cursor.expect('(');
  return cursor.list(')', () => parseAssignment(cursor));
}

function parsePostfix(cursor: Cursor, base: Expression): Expression {
  for (;;) {
    const { text, span } = cursor.token;
    switch (text) {
      case '[':
        cursor.next();
        base = { kind: 'index', base, index: parseExpression(cursor), span };
        cursor.expect(']');
        break;
      case '(':
        if (base.kind !== 'name') fail('only a function can be called', span);
        base = { kind: 'call', name: base.name, operands: parseArguments(cursor), span: base.span };
        break;
      case '.':
      case '->': {
        cursor.next();
        const name = cursor.expectName('the name of a member');
        if (text === '->') base = { kind: 'unary', operator: '*', operand: base, span };
        base = { kind: 'member', base, name: name.text, span: name.span };
        break;
      }
      case '++':
      case '--':
        cursor.next();
        base = { kind: 'step', operator: text === '++' ? '+' : '-', postfix: true, target: base, span };
        break;
      default:
        return base;
    }
  }
}

function parsePrimary(cursor: Cursor): Expression {
  const { kind, span } = cursor.token;
  if (kind === 'number' || kind === 'character') return { kind: 'literal', token: cursor.next(), span };
  if (kind === 'string') {
    const tokens = [];
    while (cursor.token.kind === 'string') tokens.push(cursor.next());
    return { kind: 'string', tokens, span };
  }
  if (cursor.at('(') && cursor.peek().text === '{') {
    cursor.next();
    const body = parseBlock(cursor);
    cursor.expect(')');
    return { kind: 'statements', body, span };
  }
  if (cursor.at('(')) return parseParenthesized(cursor);
  return { kind: 'name', name: cursor.expectName('an expression').text, span };
}
