/** The IR as text, for reading what a pass did. Nothing parses it. */
import type { Expression, Storage, Variable } from './expressions.js';
import { Namer } from './names.js';
import type { AnyKernel, GroupBlock } from './split-kernel.js';
import type { Block, FunctionDefinition, Statement } from './statements.js';
import { operandsOf } from './traverse.js';
import { typeName } from './types.js';

type Node = Expression | Statement;

/** What a node may have besides its operands and the things that it names. */
const DETAILS =
  'operator query axis lane lanes offset format alignment volatile punned transposed local global subgroup device unroll';

export function dumpKernel(kernel: AnyKernel): string {
  const names = new Namer(() => false);
  const callees = new Set<FunctionDefinition>();
  const typed = (named: Variable | Storage): string => `${names.of(named)}: ${typeName(named.type)}`;

  function text(node: Node): string {
    if (node.kind === 'constant') return `${node.value}:${typeName(node.type)}`;
    if (node.kind === 'read') return names.of(node.variable);
    if (node.kind === 'address') return `&${node.storage.space} ${names.of(node.storage)}`;
    const operands = operandsOf(node).map(text);
    if (node.kind === 'binary' || node.kind === 'compare') return `(${operands.join(` ${node.operator} `)})`;
    if (node.kind === 'declare') return [`let ${typed(node.variable)}`, ...operands].join(' = ');
    if (node.kind === 'assign') return `${names.of(node.variable)} = ${operands[0]}`;
    if (node.kind === 'reserve') return `reserve ${typed(node.storage)}`;
    if (node.kind === 'call') callees.add(node.callee);
    const words = [
      node.kind === 'call' ? names.of(node.callee) : node.kind,
      ...('name' in node ? [node.name] : node.kind === 'member' ? [node.field.name] : []),
      ...Object.entries(node)
        .filter(([key, value]) => DETAILS.split(' ').includes(key) && value !== false && value !== undefined)
        .map(([key, value]) => (value === true ? key : `${key}=${JSON.stringify(value)}`)),
    ];
    const result = 'result' in node && node.result ? `let ${typed(node.result)} = ` : '';
    const type = 'type' in node ? `<${typeName(node.type)}>` : '';
    return `${result}${words.join(' ')}${type}${operands.length > 0 ? `(${operands.join(', ')})` : ''}`;
  }

  function section(head: string, block: Block | GroupBlock, isOptional = false): string[] {
    if (isOptional && block.length === 0) return [];
    const lines = block.flatMap((node) => {
      if (node.kind === 'region') return section('region', node.body);
      const own = text(node as Statement);
      if (node.kind === 'if') return [...section(own, node.then), ...section('else', node.otherwise, true)];
      if (node.kind !== 'loop') return [own];
      return [...section(own, node.body), ...section('continuing', node.continuing, true)];
    });
    return [`${head}:`, ...lines.map((line) => `  ${line}`)];
  }

  const parts = [section(`kernel ${kernel.name}`, kernel.body)];
  for (const callee of callees)
    parts.push(
      section(`function ${names.of(callee)}(${callee.parameters.map(typed).join(', ')})`, callee.body),
    );
  return parts.map((lines) => `${lines.join('\n')}\n`).join('\n');
}
