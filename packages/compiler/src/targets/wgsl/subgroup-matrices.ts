/** Fragments as WGSL's experimental subgroup matrices, which are opaque values. */
import * as build from '../../ir/build.js';
import type { Expression, Storage } from '../../ir/expressions.js';
import {
  fitsShape,
  fragmentAt,
  memoryElementOf,
  type Fragment,
  type MatrixShape,
} from '../../ir/fragments.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block, MatrixOperation } from '../../ir/statements.js';
import { someStatement, walkExpressions } from '../../ir/traverse.js';
import { sizeOf, U32, type PointerType, type Type } from '../../ir/types.js';
import { BASE_ALIGNMENT } from '../../passes/align-accesses.js';
import { countOf } from '../../passes/byte-offset.js';
import { locate } from '../../passes/resolve-pointers.js';
import { analyzeRoots } from '../../passes/roots.js';
import { multipliesOnly } from '../../passes/subgroups/fragments.js';
import type { ArrayLayouts } from '../../passes/wgsl/array-layout.js';
import type { ModuleScope } from './module-scope.js';

/** WGSL asks that the whole group agree on each argument, where the hardware asks it of the subgroup. */
export const MATRIX_DIRECTIVES =
  'enable chromium_experimental_subgroup_matrix;\ndiagnostic(off, chromium.subgroup_matrix_uniformity);';

const KINDS = { a: 'left', b: 'right', c: 'result' };

function innermost(type: Type): Type {
  return type.kind === 'array' ? innermost(type.element) : type;
}

function fragmentIn({ type }: Storage): Fragment | undefined {
  const element = innermost(type);
  return element.kind === 'struct' ? element.fragment : undefined;
}

/** Whether every fragment is of a shape that the device has, lies in a plain array, and is never copied. */
export function suitsSubgroupMatrices(
  kernel: BoundKernel,
  shapes: readonly MatrixShape[],
  subgroupSize: number,
): boolean {
  const { body, localSize } = kernel;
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
  let isCopied = someStatement(
    body,
    (node) => node.kind === 'store' && storagesOf(node.pointer).some(fragmentIn),
  );
  walkExpressions(
    body,
    (node) => (isCopied ||= node.kind === 'load' && storagesOf(node.pointer).some(fragmentIn)),
  );
  return (
    !isCopied &&
    !someStatement(
      body,
      (node) => node.kind === 'matrix' && (node.alignment < BASE_ALIGNMENT || !node.operands.every(isPlain)),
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

function spellFragment({ role, element, rows, cols }: Fragment): string {
  return `subgroup_matrix_${KINDS[role]}<${element}, ${cols}, ${rows}>`;
}

/** The type of the variable for storage that holds fragments. */
export function spellFragments(storage: Storage): string | undefined {
  const fragment = fragmentIn(storage);
  return (
    fragment && `array<${spellFragment(fragment)}, ${sizeOf(storage.type) / sizeOf(innermost(storage.type))}>`
  );
}

export function printMatrixOperation(
  node: MatrixOperation,
  { names, layouts }: ModuleScope,
  print: (node: Expression) => string,
): string {
  const { operator, operands, transposed } = node;
  const [address, second, third] = operands as [Expression, Expression, Expression];
  const divided = (value: Expression, by: number): string =>
    print(build.binary('/', value, build.constant(U32, by)));
  const variable = (pointer: Expression): string => {
    const { storage, offset } = locate(pointer);
    return `${names.of(storage)}[${print(countOf(offset, sizeOf((pointer.type as PointerType).pointee)))}]`;
  };
  const [target, type] = [variable(address), spellFragment(fragmentAt(address))];
  if (operator === 'fill') return `${target} = ${type}(${print(second)})`;
  if (operator === 'multiply')
    return `${target} = subgroupMatrixMultiplyAccumulate(${variable(second)}, ${variable(third)}, ${target})`;

  // The offset and the stride count the array's own elements.
  const { storage, offset } = locate(second);
  const bytes = 4 * layouts.get(storage)!.lanes;
  const start = `&${names.of(storage)}, ${print(countOf(offset, bytes))}`;
  const stride = divided(third, bytes / memoryElementOf(fragmentAt(address)).size);
  const order = transposed ? 'col_major' : 'row_major';
  return operator === 'load'
    ? `${target} = subgroupMatrixLoad<${type}, ${order}>(${start}, ${stride})`
    : `subgroupMatrixStore<${order}>(${start}, ${target}, ${stride})`;
}
