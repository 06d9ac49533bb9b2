import { checkEqualities } from './equalities.js';
import type { Flow } from './flow.js';
import { checkGrowth } from './growth.js';
import { wrapIndices } from './indices.js';
import { inferKinds } from './kinds.js';
import { Lowering } from './lowering.js';
import { inferRanges } from './ranges.js';
import { Representation } from './representation.js';

/** Finds the kind, the range and the representation of every term in a finished graph. */
export function lower(flow: Flow, groupSize: number, hasSignedIndices: boolean): Lowering {
  const { graph } = flow;
  inferKinds(graph);
  inferRanges(graph.terms, groupSize);
  checkEqualities(flow);
  checkGrowth(graph);
  return new Lowering(new Representation(wrapIndices(graph).terms), groupSize, hasSignedIndices);
}
