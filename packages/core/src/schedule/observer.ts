import type { Launch, Queue } from '../driver/contract.js';
import type { Variant } from '../launch/variant.js';
import type { Lane } from './lane.js';

/** Stands between a lane and its queue. */
export interface Tap extends Pick<Queue, 'write' | 'read' | 'copy' | 'fill' | 'copyStrided' | 'fence'> {
  launch(variant: Variant, launch: Launch): void;
  callback(run: () => unknown): unknown;
}

/** What the profiler is told of a device. Only these types are in the main entry point. */
export interface Observer {
  laneCreated(lane: Lane): void;
  compiling(name: string, done: Promise<unknown>): void;
}
