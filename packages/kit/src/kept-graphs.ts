/** Keeps the graphs of work that a stream is given again and again, for as long as the device has room. */
import { WarplineError, type Graph, type Stream } from '@warpline/core';
import type { Executor } from './executor.js';

/** A capture costs a few calls, so the first ones go without. Each eviction doubles their number, up to the most. */
const PLAIN_CALLS = { least: 2, most: 64 };
/** Those that a stream remembers. A loop over more of them is never captured. */
const MOST_KEYS = 32;

interface Entry {
  plainCalls: number;
  calls: number;
  graph?: Graph | undefined;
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

/** Gives nothing if the device is full, since the plain call may need less. */
function capture(stream: Stream, enqueue: () => unknown): Graph | undefined {
  try {
    const graph = stream.capture(enqueue, { evictable: true });
    for (const held of graphs) if (held.deref()?.disposed ?? true) graphs.delete(held);
    graphs.add(new WeakRef(graph));
    return graph;
  } catch (error) {
    if (error instanceof WarplineError && error.code === 'out-of-memory') return undefined;
    throw error;
  }
}

/**
 * The graph of `enqueue`, or nothing if the caller is to do the work plainly. `key` tells all that the commands depend on,
 * except tuned parameters. Use the graph before anything else is allocated, which could evict it.
 */
export function keptGraph<Result>(
  { stream, device, trial }: Executor,
  key: string,
  enqueue: () => Result,
): Graph<Result> | undefined {
  if (trial || device.capturing) return undefined;
  const entry = entryOf(stream, key);
  if (entry.calls++ < entry.plainCalls) return undefined;
  entry.graph ??= capture(stream, enqueue);
  if (entry.graph?.disposed === false) return entry.graph as Graph<Result>;
  entry.plainCalls = Math.min(2 * entry.plainCalls, PLAIN_CALLS.most);
  entry.calls = 1;
  return (entry.graph = undefined);
}

/** For when the kernels or their parameters change. */
export function forgetGraphs(): void {
  for (const held of graphs) held.deref()?.dispose();
  graphs.clear();
  entries = new WeakMap();
}
