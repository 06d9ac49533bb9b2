/** Chooses the schedule of a map. */
import type { Executor } from '@warpline/kit';
import { countOf, type Strided } from '../layout.js';
import { mapBlocks } from './block-schedule.js';
import type { ElementFunction } from './elements.js';
import { isView, loopOver, withSecond, type Loop, type Source } from './loop.js';
import { mapContiguous, mapEach, mapRuns } from './run-schedule.js';
import { mapTiles } from './tile-schedule.js';

/** Below this many elements a GPU is bound by latency, so they go to the kernel that has the fewest forms. */
const SMALL = 2 ** 15;
/** A CPU's vectors would be mostly empty in a shorter row. */
const SHORT_ROW = 8;

/** The axis on which some source moves least, if the source also moves on the first. Otherwise 0. */
function crossingAxisOf({ terms }: Loop): number {
  for (const term of terms) {
    if (!isView(term)) continue;
    const sizes = term.strides.map((stride) => Math.abs(stride) || Infinity);
    const axis = sizes.indexOf(Math.min(...sizes));
    if (axis > 0 && term.strides[0] !== 0) return axis;
  }
  return 0;
}

/** Sets each element of `to` to `fn` of the sources' own. A source that overlaps it must be the very same view. */
export function applyFunction(
  executor: Executor,
  fn: ElementFunction,
  to: Strided,
  sources: readonly Source[],
): void {
  const count = countOf(to.shape);
  if (count === 0 || (count < SMALL && mapContiguous(executor, fn, to, sources, count))) return;
  const loop = loopOver(to, sources);
  const { lengths } = loop;
  const isCpu = executor.info.kind === 'cpu';
  if (isCpu ? lengths.length === 1 || lengths[0]! < SHORT_ROW : count < SMALL)
    return mapEach(executor, fn, loop);
  const axis = lengths.length > 1 ? crossingAxisOf(loop) : 0;
  const planes = axis > 1 ? withSecond(loop, axis) : loop;
  if (isCpu) return mapBlocks(executor, fn, planes, axis > 0);
  if (axis === 0 || !mapTiles(executor, fn, planes)) mapRuns(executor, fn, loop);
}
