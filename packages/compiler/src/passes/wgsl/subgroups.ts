/**
 * Lowers subgroup functions to `subgroupShuffle` where the device has subgroups of one size, and else to local memory.
 *
 * WGSL does not say which work-items share a subgroup. Devices fill subgroups in order along one axis, but some tile or
 * pad a group of several. So a kernel that shuffles runs as a one-dimensional group.
 *
 * Assumes a bound kernel whose intrinsics are yet to be lowered. Guarantees that no subgroup query is left, and that
 * every collective is a `shuffle` of a `u32` from a lane within the subgroup.
 */
import * as build from '../../ir/build.js';
import type { Expression } from '../../ir/expressions.js';
import type { BoundKernel } from '../../ir/kernel.js';
import { rewrite, someStatement } from '../../ir/traverse.js';
import { U32 } from '../../ir/types.js';
import { emulateSubgroups } from '../subgroups/emulate.js';
import { lowerToShuffles } from '../subgroups/to-shuffles.js';

export function hasCollective({ body }: BoundKernel): boolean {
  return someStatement(body, ({ kind }) => kind === 'collective' || kind === 'matrix');
}

export function lowerSubgroups(kernel: BoundKernel, size: number | undefined): BoundKernel {
  if (!size || !hasCollective(kernel)) return emulateSubgroups(kernel, size);
  const { localSize } = kernel;
  const [x, y, z] = localSize;
  const apply = (operator: '/' | '%', value: Expression, number: number): Expression =>
    build.binary(operator, value, build.constant(U32, number));
  const body = rewrite(lowerToShuffles(kernel, size).body, {
    expression(node) {
      if (node.kind !== 'workItem' || node.query !== 'localId' || y * z === 1) return node;
      return apply(
        '%',
        apply('/', build.workItem('localId'), [1, x, x * y][node.axis]!),
        localSize[node.axis],
      );
    },
    statement: (node) =>
      node.kind === 'collective'
        ? { ...node, operands: node.operands.with(1, apply('%', node.operands[1]!, size)) }
        : node,
  });
  return { ...kernel, localSize: [x * y * z, 1, 1], body };
}
