/** Reads a function's text, as whatever build tools have left it. */
import {
  parseExpressionAt,
  type AnyNode,
  type Expression,
  type Function,
  type Identifier,
  type Literal,
  type Node,
  type Property,
} from 'acorn';
import { fail } from '../c/errors.js';
import type { SourceFile } from '../../ir/span.js';

const OPTIONS = { ecmaVersion: 'latest', allowImportExportEverywhere: true } as const;

/** A method's text is no expression. It becomes one within braces. */
function isMethod(text: string): boolean {
  return /^(?!function\b|async\b)[\w$]+\s*\(/.test(text);
}

function parse(text: string): Expression {
  const node = parseExpressionAt(text, 0, OPTIONS);
  return node.type === 'ObjectExpression' ? (node.properties[0] as Property).value : node;
}

export interface ParsedFunction {
  readonly file: SourceFile;
  readonly node: Function;
  /** Where a variable or its lanes are assigned, and where the scope that declares it starts. */
  readonly assignments: readonly {
    readonly name: string;
    readonly at: number;
    readonly scopeStart: number;
  }[];
  readonly assigned: ReadonlySet<string>;
  /** What `var` declares. */
  readonly hoisted: readonly Identifier[];
}

/** The names that a pattern or the target of an assignment changes. */
function targetsOf(node: AnyNode | null): Identifier[] {
  switch (node?.type) {
    case 'Identifier':
      return [node];
    case 'MemberExpression':
      return node.computed &&
        node.property.type !== 'TemplateLiteral' &&
        typeof (node.property as Literal).value !== 'string'
        ? []
        : targetsOf(node.object);
    case 'ArrayPattern':
      return node.elements.flatMap(targetsOf);
    case 'ObjectPattern':
      return node.properties.flatMap((each) => (each.type === 'Property' ? targetsOf(each.value) : []));
    default:
      return [];
  }
}

interface Scope {
  readonly start: number;
  readonly names: Set<string>;
  readonly outer?: Scope;
}

function survey(root: Function): Omit<ParsedFunction, 'file' | 'node'> {
  const mentions: (readonly [Identifier, Scope])[] = [];
  const hoisted: Identifier[] = [];
  // A long sum is too deep a tree to recurse into.
  const nodes: (readonly [AnyNode, Scope])[] = [[root.body, { start: -1, names: new Set() }]];
  for (const [node, outer] of nodes) {
    const scope = /^(Block|For|ForOf|Switch)Statement$/.test(node.type)
      ? { start: node.start, names: new Set<string>(), outer }
      : outer;
    const note = (target: AnyNode): void => targetsOf(target).forEach((each) => mentions.push([each, scope]));
    if (node.type === 'AssignmentExpression' || node.type === 'ForOfStatement') note(node.left);
    if (node.type === 'UpdateExpression') note(node.argument);
    if (node.type === 'VariableDeclaration') {
      const declared = node.declarations.flatMap(({ id }) => targetsOf(id));
      if (node.kind === 'var') hoisted.push(...declared);
      declared.forEach(node.kind === 'var' ? note : ({ name }): unknown => scope.names.add(name));
    }
    for (const field of Object.values(node) as (AnyNode | (AnyNode | null)[] | null)[])
      for (const child of Array.isArray(field) ? field : [field]) if (child?.type) nodes.push([child, scope]);
  }
  const assignments = mentions.map(([{ name, start }, scope]) => {
    while (scope.outer && !scope.names.has(name)) scope = scope.outer;
    return { name, at: start, scopeStart: scope.start };
  });
  return { assignments, assigned: new Set(assignments.map(({ name }) => name)), hoisted };
}

export function parseFunction(name: string, text: string): ParsedFunction {
  const file = { name, text: isMethod(text) ? `{${text}}` : text };
  const at = (start: number): Parameters<typeof fail>[1] => ({ file, start, end: start + 1 });
  if (/\[native code\]\s*\}\s*$/.test(text))
    fail('a bound or built-in function has no text to compile. Pass the function itself', at(0));
  let node: Expression;
  try {
    node = parse(file.text);
  } catch (error) {
    const { message, pos = 0 } = error as SyntaxError & { pos?: number };
    return fail(message.replace(/ \(\d+:\d+\)$/, ''), at(pos));
  }
  if (
    (node.type !== 'ArrowFunctionExpression' && node.type !== 'FunctionExpression') ||
    node.async ||
    node.generator
  )
    fail('a kernel is a plain function: no class, generator or async function', at(0));
  return { file, node, ...survey(node) };
}

/** Istanbul counts with `cov_1a2b().s[0]++` and `cov_1a2b().b[0][1]++`. */
export function isCoverageCounter(node: AnyNode): boolean {
  if (node.type !== 'UpdateExpression') return false;
  let root: AnyNode = node.argument;
  while (root.type === 'MemberExpression') root = root.object;
  return (
    root.type === 'CallExpression' && root.callee.type === 'Identifier' && root.callee.name.startsWith('cov_')
  );
}

/** Such as `try statement`. */
export function constructOf({ type }: Node): string {
  return type.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase();
}
