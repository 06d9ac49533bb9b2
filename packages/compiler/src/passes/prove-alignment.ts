/**
 * Raises the alignment of vector accesses, such as `vload4(i, p)`, where arithmetic shows that the address has more
 * than was promised.
 *
 * Assumes a kernel's whole body. Guarantees that every alignment is still true.
 */
import type { Access, Expression, Variable } from '../ir/expressions.js';
import type { Block } from '../ir/statements.js';
import { rewrite } from '../ir/traverse.js';
import { isInteger, sizeOf, type PointerType, type ValueType } from '../ir/types.js';
import { MAX_UNIT } from './byte-offset.js';
import { settleVariables } from './settle.js';

/** The largest power of two, up to `MAX_UNIT`, that divides all the values. */
function commonFactor(...values: number[]): number {
  const bits = values.reduce((all, value) => all | value, MAX_UNIT);
  return bits & -bits;
}

/** A power of two that divides an integer or an address, given that for each variable. */
function factorOf(node: Expression, factors: ReadonlyMap<Variable, number>, base: number): number {
  const { type } = node;
  if (type.kind !== 'pointer' && (type.kind !== 'scalar' || !isInteger(type))) return 1;
  const of = (operand: Expression): number => factorOf(operand, factors, base);
  switch (node.kind) {
    case 'constant':
      return commonFactor(Number(BigInt(node.value) & 0xffn));
    case 'address':
      return commonFactor(Math.max(node.storage.alignment, base));
    case 'read':
      return factors.get(node.variable) ?? MAX_UNIT;
    case 'bitcast':
    case 'convert':
      return of(node.operand);
    case 'select':
      return commonFactor(of(node.whenTrue), of(node.whenFalse));
    case 'member':
      return commonFactor(of(node.pointer), node.field.offset);
    case 'offset':
      return commonFactor(of(node.pointer), of(node.index) * sizeOf(node.type.pointee));
    case 'binary': {
      const { operator, left, right } = node;
      if (operator === '*') return commonFactor(of(left) * of(right));
      if (operator === '&') return Math.max(of(left), of(right));
      if (operator === '<<' && right.kind === 'constant')
        return commonFactor(of(left) * 2 ** (Number(right.value) & (8 * sizeOf(type) - 1)));
      return '+-|^'.includes(operator) ? commonFactor(of(left), of(right)) : 1;
    }
    default:
      return 1;
  }
}

function analyzeFactors(block: Block, base: number): ReadonlyMap<Variable, number> {
  const factors = new Map<Variable, number>();
  settleVariables(block, (variable, statement) => {
    const factor = 'variable' in statement ? statement.value && factorOf(statement.value, factors, base) : 1;
    if (!factor || factor >= (factors.get(variable) ?? MAX_UNIT)) return false;
    factors.set(variable, factor);
    return true;
  });
  return factors;
}

/** `base` is the alignment that the target gives all storage, whatever it asks for. */
export function proveAlignment(block: Block, base = 1): Block {
  let factors: ReadonlyMap<Variable, number> | undefined;
  function raise<Node extends Access>(node: Node, type: ValueType): Node {
    const isShared = (node.pointer.type as PointerType).space !== 'private';
    if (!isShared || type.kind !== 'vector' || type.length === 3 || node.alignment >= sizeOf(type))
      return node;
    const proven = Math.min(
      factorOf(node.pointer, (factors ??= analyzeFactors(block, base)), base),
      sizeOf(type),
    );
    return { ...node, alignment: Math.max(node.alignment, proven) };
  }
  return rewrite(block, {
    expression: (node) => (node.kind === 'load' ? raise(node, node.type) : node),
    statement: (node) => (node.kind === 'store' ? raise(node, node.value.type) : node),
  });
}
