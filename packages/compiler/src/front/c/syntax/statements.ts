import type { Span } from '../../../ir/span.js';
import { fail } from '../errors.js';
import type { Token } from '../token.js';
import { Cursor } from './cursor.js';
import {
  parseAttributes,
  parseDeclaration,
  parseNamedDeclarator,
  parseSpecifiers,
  skipParentheses,
  startsSpecifiers,
} from './declarations.js';
import { parseAssignment, parseExpression, parseParenthesized } from './expressions.js';
import { KEYWORDS } from './keywords.js';
import type { Arm, Declaration, Expression, FunctionDefinition, Statement, TranslationUnit } from './tree.js';

export function parseTranslationUnit(tokens: readonly Token[]): TranslationUnit {
  const cursor = new Cursor(tokens);
  const unit = [];
  while (cursor.token.kind !== 'end') {
    if (!cursor.accept(';') && !acceptUnrollPragma(cursor)) unit.push(parseExternal(cursor));
  }
  return unit;
}

function parseExternal(cursor: Cursor): Declaration | FunctionDefinition {
  const specifiers = parseSpecifiers(cursor);
  if (cursor.at(';')) return parseDeclaration(cursor, specifiers);
  const declarator = parseNamedDeclarator(cursor);
  const outermost = declarator.derivations.at(-1);
  if (outermost?.kind !== 'function' || !cursor.accept('{'))
    return parseDeclaration(cursor, specifiers, declarator);
  cursor.names.define(declarator.name!, declarator);
  return cursor.scoped(() => {
    for (const { declarator } of outermost.parameters) {
      if (declarator.name) cursor.names.define(declarator.name, declarator);
    }
    const body = parseBlockItems(cursor);
    return { kind: 'function', specifiers, declarator, body, end: cursor.next().span };
  });
}

export function parseBlock(cursor: Cursor): Statement[] {
  cursor.expect('{');
  const body = cursor.scoped(() => parseBlockItems(cursor));
  cursor.next();
  return body;
}

/** Stops at the closing brace. */
function parseBlockItems(cursor: Cursor): Statement[] {
  const body: Statement[] = [];
  while (!cursor.at('}')) {
    if (cursor.token.kind === 'end') cursor.expect('}');
    parseLabels(cursor, body);
    if (!cursor.at('}')) body.push(cursor.nested(() => parseStatement(cursor)));
  }
  return body;
}

/** Adds any `case` labels to `body`. Named labels are dropped: without `goto` they mean nothing. */
function parseLabels(cursor: Cursor, body: Statement[]): void {
  for (;;) {
    const { kind, text, span } = cursor.token;
    if (cursor.accept('case')) body.push({ kind: 'case', value: parseAssignment(cursor), span });
    else if (cursor.accept('default')) body.push({ kind: 'case', value: undefined, span });
    else if (kind === 'identifier' && cursor.peek().text === ':' && !KEYWORDS.has(text)) cursor.next();
    else return;
    cursor.expect(':', 'after the label');
  }
}

/** The statement that an `if`, a loop or a `switch` governs. */
function parseBody(cursor: Cursor): Statement {
  const { span } = cursor.token;
  const body: Statement[] = [];
  parseLabels(cursor, body);
  body.push(cursor.nested(() => cursor.scoped(() => parseStatement(cursor))));
  return body.length === 1 && body[0]!.kind === 'block' ? body[0]! : { kind: 'block', body, span };
}

function acceptUnrollPragma(cursor: Cursor): Expression | 'full' | undefined {
  if (cursor.token.kind !== 'pragma') return undefined;
  cursor.next();
  return cursor.at('(') ? parseParenthesized(cursor) : 'full';
}

function parseStatement(cursor: Cursor): Statement {
  let unroll: Expression | 'full' | undefined;
  while (cursor.token.kind === 'pragma') unroll = acceptUnrollPragma(cursor);
  const attributes = parseAttributes(cursor);
  const hint = attributes.find(({ name }) => name === 'opencl_unroll_hint');
  if (hint) unroll = hint.operands[0] ?? 'full';

  const { text, span } = cursor.token;
  switch (text) {
    case '{':
      return { kind: 'block', body: parseBlock(cursor), span };
    case 'asm':
    case '__asm':
    case '__asm__':
      if (cursor.names.find(text)) break;
      while (cursor.token.kind === 'identifier') cursor.next();
      if (!cursor.at('(')) cursor.expect('(');
      skipParentheses(cursor);
      return terminated(cursor, { kind: 'assembly', span });
    case 'if':
      return parseIf(cursor, span);
    case 'for':
      return cursor.scoped(() => parseFor(cursor, unroll));
    case 'while':
      cursor.next();
      return { kind: 'for', condition: parseParenthesized(cursor), body: parseBody(cursor), unroll, span };
    case 'do': {
      cursor.next();
      const body = parseBody(cursor);
      cursor.expect('while', "after the body of 'do'");
      return terminated(cursor, { kind: 'do', condition: parseParenthesized(cursor), body, unroll, span });
    }
    case 'switch': {
      cursor.next();
      const selector = parseParenthesized(cursor);
      const body = parseBody(cursor);
      return { kind: 'switch', selector, body: body.kind === 'block' ? body.body : [body], span };
    }
    case 'goto':
    case 'break':
    case 'continue':
      cursor.next();
      if (text === 'goto') cursor.expectName('a label');
      return terminated(cursor, { kind: text, span });
    case 'return':
      cursor.next();
      return terminated(cursor, { kind: 'return', value: parseOptional(cursor, ';'), span });
  }
  if (!startsSpecifiers(cursor)) return parseSimple(cursor);
  const specifiers = parseSpecifiers(cursor);
  return parseDeclaration(cursor, { ...specifiers, attributes: attributes.concat(specifiers.attributes) });
}

function terminated(cursor: Cursor, statement: Statement): Statement {
  cursor.expect(';', 'after the statement');
  return statement;
}

function parseOptional(cursor: Cursor, end: string): Expression | undefined {
  return cursor.at(end) ? undefined : parseExpression(cursor);
}

/** An expression or nothing, then a semicolon. */
function parseSimple(cursor: Cursor): Statement {
  const { span } = cursor.token;
  const expression = parseOptional(cursor, ';');
  if (expression?.kind === 'name' && cursor.acceptName() && !cursor.names.find(expression.name)) {
    fail(`unknown type name '${expression.name}'`, span);
  }
  return terminated(
    cursor,
    expression ? { kind: 'expression', expression, span } : { kind: 'block', body: [], span },
  );
}

function parseIf(cursor: Cursor, span: Span): Statement {
  const arms: Arm[] = [];
  do {
    arms.push({ span: cursor.next().span, condition: parseParenthesized(cursor), body: parseBody(cursor) });
    if (!cursor.accept('else')) return { kind: 'if', arms, otherwise: undefined, span };
  } while (cursor.at('if'));
  return { kind: 'if', arms, otherwise: parseBody(cursor), span };
}

function parseFor(cursor: Cursor, unroll: Expression | 'full' | undefined): Statement {
  const { span } = cursor.next();
  cursor.expect('(');
  const start = startsSpecifiers(cursor)
    ? parseDeclaration(cursor, parseSpecifiers(cursor))
    : parseSimple(cursor);
  const condition = parseOptional(cursor, ';');
  cursor.expect(';', 'after the condition');
  const step = parseOptional(cursor, ')');
  cursor.expect(')');
  return { kind: 'for', start, condition, step, body: parseBody(cursor), unroll, span };
}
