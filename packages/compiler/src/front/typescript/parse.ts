/** Reads a function's text, as whatever build tools have left it. */
import {
  parseExpressionAt,
  type AnyNode,
  type Expression,
  type Function,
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

export function parseFunction(name: string, text: string): { file: SourceFile; node: Function } {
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
  return { file, node };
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
