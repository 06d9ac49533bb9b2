import type { Span } from '../../../ir/span.js';
import { fail, refuse } from '../errors.js';
import type { Token } from '../token.js';
import type { Cursor } from './cursor.js';
import {
  acceptParenthesizedType,
  parseArguments,
  parseAssignment,
  parseParenthesized,
} from './expressions.js';
import {
  ATTRIBUTE_WORDS,
  KEYWORDS,
  MODIFIERS,
  QUALIFIERS,
  SPECIFIER_WORDS,
  TYPE_WORDS,
  TYPEOF_WORDS,
} from './keywords.js';
import type * as Syntax from './tree.js';

/** The attributes whose operands matter. Those of the others need not be expressions, and are skipped. */
const EVALUATED_ATTRIBUTES = ['aligned', 'reqd_work_group_size', 'opencl_unroll_hint'];
/** These make another type, so they cannot be ignored as hints are. */
const TYPE_ATTRIBUTES = ['vector_size', 'ext_vector_type', 'mode', 'address_space'];

export function startsSpecifiers(cursor: Cursor, token: Token = cursor.token): boolean {
  return token.kind === 'identifier' && (SPECIFIER_WORDS.has(token.text) || cursor.isTypeName(token));
}

export function isVectorType(
  cursor: Cursor,
  { base }: Syntax.Specifiers,
  declarator: Syntax.Declarator,
): boolean {
  return declarator.derivations.length === 0 && base.kind === 'named' && cursor.isVectorName(base.name);
}

export function skipParentheses(cursor: Cursor): void {
  let depth = 0;
  do {
    if (cursor.token.kind === 'end') cursor.expect(')');
    if (cursor.at('(')) depth++;
    if (cursor.next().text === ')') depth--;
  } while (depth > 0);
}

/** Adds any attributes at the cursor to `attributes`. */
export function parseAttributes(cursor: Cursor, attributes: Syntax.Attribute[] = []): Syntax.Attribute[] {
  while (ATTRIBUTE_WORDS.has(cursor.token.text)) {
    cursor.next();
    cursor.expect('(');
    cursor.expect('(');
    cursor.list(')', () => {
      if (cursor.token.kind !== 'identifier') cursor.expected('the name of an attribute');
      const { text, span } = cursor.next();
      const name = text.replace(/^__(.+)__$/, '$1');
      if (TYPE_ATTRIBUTES.includes(name)) {
        refuse(`the '${name}' attribute is not supported; use OpenCL's own types and qualifiers`, span);
      }
      const evaluated = cursor.at('(') && EVALUATED_ATTRIBUTES.includes(name);
      if (cursor.at('(') && !evaluated) skipParentheses(cursor);
      attributes.push({ name, operands: evaluated ? parseArguments(cursor) : [], span });
    });
    cursor.expect(')');
  }
  return attributes;
}

function parseQualifiers(
  cursor: Cursor,
  attributes: Syntax.Attribute[],
  qualifiers: Syntax.Qualifiers = {},
): Syntax.Qualifiers {
  for (;;) {
    parseAttributes(cursor, attributes);
    const added = QUALIFIERS.get(cursor.token.text);
    if (!added) return qualifiers;
    const { span } = cursor.next();
    if (added.space && qualifiers.space && added.space !== qualifiers.space) {
      fail(`a type cannot be both ${qualifiers.space} and ${added.space}`, span);
    }
    qualifiers = { ...qualifiers, ...added };
  }
}

function nameOfKeywords(words: readonly string[], span: Span): string {
  const spelling = words.toSorted().join(' ');
  if (/^(void|bool|_Bool|half|float|double)$/.test(spelling)) return spelling.replace('_B', 'b');
  const integer = /^(?:(char) |(?:int )?(?:(short) |(long) (?:long )?)?)(?:signed |(u)nsigned )?$/.exec(
    `${spelling} `,
  );
  if (!integer) fail(`'${words.slice(0, 5).join(' ')}' is not a type`, span);
  return (integer[4] ?? '') + (integer[1] ?? integer[2] ?? integer[3] ?? 'int');
}

export function parseSpecifiers(cursor: Cursor): Syntax.Specifiers {
  const { span } = cursor.token;
  const attributes: Syntax.Attribute[] = [];
  const words: string[] = [];
  let qualifiers: Syntax.Qualifiers = {};
  let base: Syntax.Specifiers['base'] | undefined;
  let storage: Syntax.Specifiers['storage'];
  let kernel = false;
  let inline = false;
  for (;;) {
    qualifiers = parseQualifiers(cursor, attributes, qualifiers);
    const { text } = cursor.token;
    const modifier = MODIFIERS.get(text);
    const untyped = !base && words.length === 0;
    if (modifier) {
      if (modifier === 'kernel') kernel = true;
      else if (modifier === 'hint') inline ||= text.includes('inline');
      else storage = modifier;
      cursor.next();
    } else if (text === 'struct' || text === 'union' || text === 'enum') {
      if (!untyped) break;
      base = cursor.nested(() => (text === 'enum' ? parseEnum(cursor) : parseRecord(cursor, text)));
    } else if (untyped && TYPEOF_WORDS.has(text)) {
      cursor.next();
      base = { kind: 'typeof', operand: acceptParenthesizedType(cursor) ?? parseParenthesized(cursor) };
    } else if (!base && TYPE_WORDS.has(text)) words.push(cursor.next().text);
    else if (untyped && cursor.isTypeName(cursor.token)) base = { kind: 'named', name: cursor.next().text };
    else break;
  }
  if (words.length > 0) base = { kind: 'named', name: nameOfKeywords(words, span) };
  // C89's implicit `int`, as in `const size = 4`, which old kernels still have.
  if (qualifiers.const && ['=', ',', ')'].includes(cursor.peek().text))
    base ??= { kind: 'named', name: 'int' };
  if (base) return { base, qualifiers, storage, kernel, inline, attributes, span };
  const name = cursor.expectName('a type');
  return fail(`unknown type name '${name.text}'`, name.span);
}

function parseRecord(cursor: Cursor, kind: 'struct' | 'union'): Syntax.RecordSpecifier {
  const keyword = cursor.next();
  const attributes = parseAttributes(cursor);
  const tag = cursor.acceptName();
  const { span } = tag ?? keyword;
  const { packing } = keyword;
  if (tag && !cursor.at('{')) return { kind, tag: tag.text, members: undefined, packing, attributes, span };
  cursor.expect('{');
  const members: Syntax.Declaration[] = [];
  while (!cursor.accept('}')) {
    if (cursor.accept(';')) continue;
    const specifiers = parseSpecifiers(cursor);
    const items = [];
    if (!cursor.at(';')) {
      do items.push({ declarator: parseNamedDeclarator(cursor) });
      while (cursor.accept(','));
    }
    if (cursor.at(':')) fail('OpenCL C has no bit-fields; use shifts and masks', cursor.token.span);
    cursor.expect(';', 'after the member');
    members.push({ kind: 'declaration', specifiers, items, span: specifiers.span });
  }
  return { kind, tag: tag?.text, members, packing, attributes: parseAttributes(cursor, attributes), span };
}

function parseEnum(cursor: Cursor): Syntax.EnumSpecifier {
  const keyword = cursor.next();
  const attributes = parseAttributes(cursor);
  const tag = cursor.acceptName();
  const { span } = tag ?? keyword;
  if (tag && !cursor.at('{'))
    return { kind: 'enum', tag: tag.text, enumerators: undefined, attributes, span };
  cursor.expect('{');
  const enumerators = cursor.list('}', () => {
    const { text: name, span } = cursor.expectName('the name of an enumerator');
    const value = cursor.accept('=') && parseAssignment(cursor);
    cursor.names.define(name, 'enumerator');
    return { name, value, span };
  });
  return { kind: 'enum', tag: tag?.text, enumerators, attributes: parseAttributes(cursor, attributes), span };
}

function parseParameters(cursor: Cursor): Syntax.TypeName[] {
  if (cursor.at('void') && cursor.peek().text === ')') cursor.next();
  return cursor.list(')', () => {
    if (cursor.at('...')) fail('OpenCL C has no variadic functions', cursor.token.span);
    return parseTypeName(cursor);
  });
}

function parseDeclarator(cursor: Cursor): Syntax.Declarator {
  const attributes: Syntax.Attribute[] = [];
  const pointers: Syntax.Derivation[] = [];
  while (cursor.accept('*'))
    pointers.push({ kind: 'pointer', qualifiers: parseQualifiers(cursor, attributes) });

  let inner: Pick<Syntax.Declarator, 'name' | 'span' | 'derivations'>;
  if (cursor.at('(') && cursor.peek().text !== ')' && !startsSpecifiers(cursor, cursor.peek())) {
    cursor.next();
    inner = cursor.nested(() => parseDeclarator(cursor));
    cursor.expect(')');
  } else inner = { span: cursor.token.span, name: cursor.acceptName()?.text, derivations: [] };

  const suffixes: Syntax.Derivation[] = [];
  for (;;) {
    if (cursor.accept('[')) {
      cursor.accept('static');
      parseQualifiers(cursor, attributes);
      suffixes.push({ kind: 'array', length: cursor.at(']') ? undefined : parseAssignment(cursor) });
      cursor.expect(']');
    } else if (cursor.accept('(')) suffixes.push({ kind: 'function', parameters: parseParameters(cursor) });
    else break;
  }
  return {
    name: inner.name,
    span: inner.span,
    derivations: pointers.concat(suffixes.reverse(), inner.derivations),
    attributes: parseAttributes(cursor, attributes),
    addressTaken: false,
  };
}

export function parseNamedDeclarator(cursor: Cursor): Syntax.Declarator {
  const declarator = parseDeclarator(cursor);
  if (declarator.name) return declarator;
  return cursor.expected(KEYWORDS.has(cursor.token.text) ? 'a name that is not a keyword' : 'a name');
}

export function parseTypeName(cursor: Cursor): Syntax.TypeName {
  return cursor.nested(() => ({
    kind: 'type',
    specifiers: parseSpecifiers(cursor),
    declarator: parseDeclarator(cursor),
  }));
}

function parseInitializer(cursor: Cursor): Syntax.Initializer {
  return cursor.at('{') ? parseInitializerList(cursor) : parseAssignment(cursor);
}

function parseDesignators(cursor: Cursor): Syntax.Designator[] {
  const designators: Syntax.Designator[] = [];
  for (;;) {
    if (cursor.accept('.')) {
      const { text, span } = cursor.expectName('the name of a member');
      designators.push({ name: text, span });
    } else if (cursor.accept('[')) {
      designators.push({ span: cursor.token.span, index: parseAssignment(cursor) });
      cursor.expect(']');
    } else break;
  }
  if (designators.length > 0) cursor.expect('=');
  return designators;
}

export function parseInitializerList(cursor: Cursor): Syntax.InitializerList {
  const { span } = cursor.expect('{');
  const items = cursor.nested(() =>
    cursor.list('}', () => ({ designators: parseDesignators(cursor), value: parseInitializer(cursor) })),
  );
  return { kind: 'list', items, span };
}

/** The rest of a declaration whose specifiers, and perhaps first declarator, have been read. */
export function parseDeclaration(
  cursor: Cursor,
  specifiers: Syntax.Specifiers,
  first = cursor.at(';') ? undefined : parseNamedDeclarator(cursor),
): Syntax.Declaration {
  const items = [];
  for (let declarator = first; declarator; declarator = cursor.accept(',') && parseNamedDeclarator(cursor)) {
    const alias = isVectorType(cursor, specifiers, declarator) ? 'vector' : 'type';
    cursor.names.define(declarator.name!, specifiers.storage === 'typedef' ? alias : declarator);
    items.push({ declarator, initializer: cursor.accept('=') && parseInitializer(cursor) });
  }
  cursor.expect(';', 'after the declaration');
  return { kind: 'declaration', specifiers, items, span: specifiers.span };
}
