/** Finds whether a kernel's fragments can be WGSL's subgroup matrices, which are opaque values. */
import type { Expression, Storage } from '../../ir/expressions.js';
import {
  fitsShape,
  fragmentAt,
  matrixAlignmentOf,
  type Fragment,
  type MatrixShape,
} from '../../ir/fragments.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block, MatrixOperation, Statement } from '../../ir/statements.js';
import { hasExpression, someStatement } from '../../ir/traverse.js';
import type { Type } from '../../ir/types.js';
import { locate } from '../resolve-pointers.js';
import { analyzeRoots } from '../roots.js';
import { multipliesOnly } from '../subgroups/fragments.js';
import type { ArrayLayouts } from './array-layout.js';

export function innermost(type: Type): Type {
  return type.kind === 'array' ? innermost(type.element) : type;
}

export function fragmentIn({ type }: Storage): Fragment | undefined {
  const element = innermost(type);
  return element.kind === 'struct' ? element.fragment : undefined;
}

function isAligned({ alignment, operands, transposed }: MatrixOperation): boolean {
  return alignment >= matrixAlignmentOf(fragmentAt(operands[0]!), transposed);
}

/** Whether every fragment is of a shape that the device has, lies in a plain array, and is never copied. */
export function suitsSubgroupMatrices(
  kernel: BoundKernel,
  shapes: readonly MatrixShape[],
  subgroupSize: number,
): boolean {
  const { body, localSize } = kernel;
  // A subgroup matrix is not loaded or stored atomically.
  if (kernel.handedOver) return false;
  if (!multipliesOnly(kernel, shapes) || (localSize[0] * localSize[1] * localSize[2]) % subgroupSize !== 0)
    return false;
  const rootsOf = analyzeRoots(body);
  const storagesOf = (pointer: Expression): Storage[] => [...rootsOf(pointer)] as Storage[];
  const isPlain = (operand: Expression): boolean => {
    if (operand.type.kind !== 'pointer') return true;
    const [storage, other] = storagesOf(operand);
    if (!storage || other) return false;
    const fragment = fragmentIn(storage);
    return (
      storage.space !== 'private' ||
      (fragment === fragmentAt(operand) && shapes.some((shape) => fitsShape(fragment, shape)))
    );
  };
  const copies = (node: Expression | Statement): boolean =>
    (node.kind === 'load' || node.kind === 'store') && storagesOf(node.pointer).some(fragmentIn);
  return (
    !someStatement(body, copies) &&
    !hasExpression(body, copies) &&
    !someStatement(
      body,
      (node) => node.kind === 'matrix' && !(isAligned(node) && node.operands.every(isPlain)),
    )
  );
}

/** Subgroup matrices move to and from arrays of scalars and vectors only. */
export function suitsLayouts(body: Block, layouts: ArrayLayouts): boolean {
  return !someStatement(body, (node) => {
    if (node.kind !== 'matrix' || node.operator === 'fill' || node.operator === 'multiply') return false;
    const { element } = layouts.get(locate(node.operands[1]!).storage)!;
    return element === 'atomic' || element === 'array';
  });
}
