/** Keeps the graphs of work that a stream is given again and again, for as long as the device has room. */
import { WarplineError, type Graph, type Stream } from '@warpline/core';
import type { Executor } from './executor.js';

/** The calls before a capture, which costs a few of them. Each eviction doubles their number, up to the most. */
const PLAIN_CALLS = { least: 2, most: 64 };
/** Those that a stream remembers. A loop over more of them is never captured. */
const MOST_KEYS = 32;

interface Entry {
  plainCalls: number;
  calls: number;
  graph?: Graph | undefined;
  isReady?: boolean;
}

/** The last to be used comes last. */
let entries = new WeakMap<Stream, Map<string, Entry>>();
/** Weak, so that a graph goes with its stream. */
const graphs = new Set<WeakRef<Graph>>();

function entryOf(stream: Stream, key: string): Entry {
  let byKey = entries.get(stream);
  if (!byKey) entries.set(stream, (byKey = new Map<string, Entry>()));
  const entry = byKey.get(key) ?? { plainCalls: PLAIN_CALLS.least, calls: 0 };
  byKey.delete(key);
  byKey.set(key, entry);
  if (byKey.size > MOST_KEYS) {
    const [oldest] = byKey;
    oldest![1].graph?.dispose();
    byKey.delete(oldest![0]);
  }
  return entry;
}

function giveUp(entry: Entry): void {
  entry.graph?.dispose();
  entry.graph = undefined;
  entry.isReady = false;
  entry.calls = 0;
  entry.plainCalls = Math.min(2 * entry.plainCalls, PLAIN_CALLS.most);
}

/** The graph is not used until its code and memory are known to exist, so no call fails for its sake. */
function capture(stream: Stream, entry: Entry, record: () => unknown): void {
  let graph: Graph;
  try {
    graph = entry.graph = stream.capture(record, { evictable: true });
  } catch (error) {
    if (error instanceof WarplineError && error.code === 'out-of-memory') return giveUp(entry);
    throw error;
  }
  if (graph.disposed) return;
  for (const held of graphs) if (held.deref()?.disposed ?? true) graphs.delete(held);
  graphs.add(new WeakRef(graph));
  stream.device.prepare(graph).then(
    () => (entry.isReady ||= entry.graph === graph),
    () => graph.dispose(),
  );
}

/** One piece of work, with a graph and without. */
export interface Repeatable<Result> {
  /** Tells all that the recorded commands depend on, except tuned parameters. */
  readonly key: string;
  readonly plain: () => void;
  readonly record: () => Result;
  /** It must allocate nothing, which could evict the graph. */
  readonly replay: (graph: Graph<Result>) => void;
}

/** Does the work by its graph, if the stream has one. A capture comes after the plain work, while the device is busy. */
export function runOrReplay<Result>({ stream, device, trial }: Executor, work: Repeatable<Result>): void {
  if (trial || device.capturing) return work.plain();
  const entry = entryOf(stream, work.key);
  if (entry.graph?.disposed) giveUp(entry);
  if (entry.isReady) return work.replay(entry.graph as Graph<Result>);
  work.plain();
  if (!entry.graph && ++entry.calls >= entry.plainCalls) capture(stream, entry, work.record);
}

/** For when the kernels or their parameters change. */
export function forgetGraphs(): void {
  for (const held of graphs) held.deref()?.dispose();
  graphs.clear();
  entries = new WeakMap();
}
