/**
 * Builds the function that runs one group: each region becomes loops over the local id, several work-items at a
 * time where that pays. Guarantees that no work-item query is left, and that all is `legalize`d.
 */
import { declare, read } from '../../ir/build.js';
import type { Expression, Variable } from '../../ir/expressions.js';
import type { BoundKernel } from '../../ir/kernel.js';
import type { Block } from '../../ir/statements.js';
import { rewrite } from '../../ir/traverse.js';
import { U32 } from '../../ir/types.js';
import { scalarize } from '../scalarize.js';
import { splitAtBarriers } from '../cpu/split.js';
import type { GroupBlock } from '../../ir/split-kernel.js';
import { lowerAtomics } from './atomics.js';
import { legalize } from './legalize.js';
import { fuseLoadSplats } from './load-splats.js';
import { loopsOf, type Vectorization } from './region-loops.js';
import { splitVectors } from './split-vectors.js';
import { LOOP_WEIGHT } from './vectorize/cost.js';
import { REGISTER_LANES } from './vectorize/lane-bits.js';
import type { GroupFunction } from '../../targets/wasm/write-module.js';

export type { Vectorization };

type Ids = Readonly<Record<'groupId' | 'localId', readonly Variable[]>>;

/** The kernel with a region for each turn, and its estimate for one work-item. */
function plan(
  kernel: BoundKernel,
  ids: Ids,
  vectorization: Vectorization,
): { body: GroupBlock; cost: number } {
  let total = 0;
  const expand = (block: GroupBlock, weight: number): GroupBlock =>
    block.flatMap((node): GroupBlock => {
      if (node.kind === 'if')
        return [{ ...node, then: expand(node.then, weight), otherwise: expand(node.otherwise, weight) }];
      if (node.kind === 'loop') {
        const inner = weight * LOOP_WEIGHT;
        return [{ ...node, body: expand(node.body, inner), continuing: expand(node.continuing, inner) }];
      }
      if (node.kind !== 'region') return [node];
      const { loops, cost } = loopsOf(node, kernel.localSize, ids.localId, vectorization);
      total += weight * cost;
      return loops;
    });
  const body = expand(splitAtBarriers(kernel).body, 1);
  return { body, cost: total };
}

function lower(body: GroupBlock, ids: Ids, sharedMemory: boolean): GroupBlock {
  const answer = (node: Expression): Expression =>
    node.kind === 'workItem' ? read(ids[node.query as keyof Ids][node.axis]!) : node;
  const lowerPlain = (block: Block): Block =>
    legalize(lowerAtomics(rewrite(block, { expression: answer }), sharedMemory));
  const lowerGroup = (block: GroupBlock): GroupBlock =>
    block.flatMap((node): GroupBlock => {
      switch (node.kind) {
        case 'region':
          return [{ ...node, body: lowerPlain(fuseLoadSplats(node.body)) }];
        case 'loop':
          return [{ ...node, body: lowerGroup(node.body), continuing: lowerGroup(node.continuing) }];
        case 'if': {
          const holds = { name: 'holds', type: node.condition.type };
          return [
            ...lowerGroup([declare(holds, node.condition, node.span)]),
            {
              ...node,
              condition: read(holds),
              then: lowerGroup(node.then),
              otherwise: lowerGroup(node.otherwise),
            },
          ];
        }
        default:
          // Lowering a statement of these kinds adds only declarations.
          return lowerPlain([node]) as GroupBlock;
      }
    });
  return lowerGroup(body);
}

export function groupFunctionOf(
  kernel: BoundKernel,
  vectorization: Vectorization,
  sharedMemory: boolean,
): GroupFunction {
  const idsOf = (name: string): Variable[] =>
    [0, 1, 2].map((axis) => ({ name: `${name}${axis}`, type: U32 }));
  const ids = { groupId: idsOf('group'), localId: idsOf('local') };
  // A kernel's own vectors either keep the lanes, or are taken apart to leave them to the work-items.
  let best = plan({ ...kernel, body: splitVectors(kernel.body) }, ids, 'never');
  if (vectorization !== 'never' && kernel.localSize.some((size) => size >= REGISTER_LANES)) {
    const acrossItems = plan({ ...kernel, body: scalarize(kernel.body, () => false) }, ids, vectorization);
    if (vectorization === 'always' || acrossItems.cost < best.cost) best = acrossItems;
  }
  return { name: kernel.name, parameters: ids.groupId, body: lower(best.body, ids, sharedMemory) };
}
