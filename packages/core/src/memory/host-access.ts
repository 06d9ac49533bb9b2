/**
 * Transfers that belong to an allocation rather than to a stream. Each follows every use so far, on any
 * stream, and every later use follows it. One may ride on the stream that last used the allocation, to save a
 * trip to the host, but that stream's failure does not stop it.
 */
import type { Outcome } from '../errors.js';
import type { Lane } from '../schedule/lane.js';
import type { Allocation, Region } from './allocation.js';
import { now } from './spoils.js';
import { fill, write } from './transfers.js';

/** Gives a new allocation its contents, or zeros. No stream's failure or delay can affect it. */
export function initialize(allocation: Allocation, data?: Uint8Array): void {
  if (allocation.byteLength === 0) return;
  const run = (lane: Lane, bytes: Uint8Array | undefined): void => {
    if (bytes) write(lane, allocation.whole, bytes, 'captured');
    else fill(lane, allocation.whole, new Uint8Array(1));
    allocation.require(lane);
  };
  if (allocation.block.usage.unfinished().length === 0) {
    run(allocation.context.setupLane(), data);
    return;
  }
  const captured = data?.slice();
  void allocation.defer((lane) => {
    run(lane, captured);
    return lane.reached(lane.enqueued);
  });
}

export function writeAfterUses(to: Region, data: Uint8Array): void {
  if (to.byteLength === 0) return;
  const { allocation } = to;
  const lane = allocation.laneAfterUses();
  if (lane) {
    write(lane, to, data, 'captured', lane.role === 'stream');
    allocation.require(lane);
    return;
  }
  const captured = data.slice();
  allocation.version++;
  void allocation.defer((setup) => {
    write(setup, to, captured, 'borrowed');
    allocation.require(setup);
    return setup.reached(setup.enqueued);
  });
}

export async function readAfterUses(from: Region, into: Uint8Array): Promise<Outcome> {
  const { allocation } = from;
  const { context, version } = allocation;
  const moment = now();
  const readOn = (lane: Lane): Promise<[failure: Outcome, spoiled: Outcome]> =>
    new Promise((resolve) => {
      const report = { moment, tell: (failure: Outcome, spoiled: Outcome) => resolve([failure, spoiled]) };
      lane.enqueue({ kind: 'read', from, into, report, regardless: lane.role === 'stream' });
      lane.watch(lane.enqueued);
    });

  const lane = allocation.laneAfterUses();
  if (lane?.role === 'stream') {
    const done = readOn(lane);
    allocation.require(lane);
    const [failure, spoiled] = await done;
    // A driver reports the late failure of any earlier command in this read's place, so it gets a second try.
    const isIntact = !spoiled && allocation.version === version && !allocation.disposed && !context.refusal;
    if (!failure || !isIntact) return spoiled ?? failure;
  }
  let outcomes: Outcome[] = [];
  // A failed read harms nothing, so later uses wait for it without taking on its failure.
  await allocation.defer(async (setup) => void (outcomes = await readOn(setup)));
  return outcomes[1] ?? outcomes[0];
}
