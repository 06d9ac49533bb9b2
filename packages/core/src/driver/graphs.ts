import type { Queue } from './contract.js';

/** Takes commands as a queue does, and keeps them in place of running them. */
export type GraphRecorder<Memory = unknown, Code = unknown> = Pick<
  Queue<Memory, Code>,
  'launch' | 'copy' | 'fill' | 'copyStrided'
>;

/** Runs of commands that a device replays by itself, through `Queue.replay`. */
export interface Graphs<Memory, Code, Graph = unknown> {
  /** Calls `record` once, and gives its commands as a graph. If that throws, nothing is left behind. */
  create(record: (recorder: GraphRecorder<Memory, Code>) => void): Graph;
  /** Called when no replay is unfinished. The graph's memory and code may be gone already. */
  release(graph: Graph): void;
}
