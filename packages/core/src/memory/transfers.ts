/**
 * Makes the commands for writes, reads, copies and fills at any byte offset and length. Assumes checked
 * arguments: regions of the sink's device, and equal lengths.
 */
import type { Outcome } from '../errors.js';
import type { Ownership, Sink } from '../schedule/command.js';
import type { Lane } from '../schedule/lane.js';
import type { Region } from './allocation.js';
import { roundDown, roundUp } from './rounding.js';
import { now } from './spoils.js';
import { alignmentOf, directCopyBytes, isAligned } from './submit.js';

function between({ allocation }: Region, begin: number, end: number): Region {
  return { allocation, byteOffset: begin, byteLength: end - begin };
}

/** The aligned middle of a region and the parts of a word on either side, as far as they are not empty. */
function split(region: Region): Region[] {
  if (isAligned(region)) return region.byteLength > 0 ? [region] : [];
  const [begin, end] = [region.byteOffset, region.byteOffset + region.byteLength];
  const first = Math.min(roundUp(begin, alignmentOf(region)), end);
  const last = Math.max(roundDown(end, alignmentOf(region)), first);
  const parts = [between(region, first, last), between(region, begin, first), between(region, last, end)];
  return parts.filter((part) => part.byteLength > 0);
}

function* chunks(region: Region, size: number): Generator<Region> {
  const end = region.byteOffset + region.byteLength;
  for (let at = region.byteOffset; at < end; at += size) yield between(region, at, Math.min(at + size, end));
}

export function write(
  sink: Sink,
  to: Region,
  data: Uint8Array,
  ownership: Ownership,
  regardless = false,
): void {
  for (const part of split(to)) {
    const start = part.byteOffset - to.byteOffset;
    const bytes = data.subarray(start, start + part.byteLength);
    sink.enqueue({ kind: 'write', to: part, data: bytes, ownership, regardless });
  }
}

/** Settles with the lane's failure, or with what spoiled the bytes. */
export function read(lane: Lane, from: Region, into: Uint8Array): Promise<Outcome> {
  return new Promise((resolve) => {
    const tell = (failure: Outcome, spoiled: Outcome): void => resolve(failure ?? spoiled);
    lane.enqueue({ kind: 'read', from, into, report: { moment: now(), tell } });
    lane.watch(lane.enqueued);
  });
}

export function copy(sink: Sink, from: Region, to: Region): void {
  if (to.byteLength === 0) return;
  if (from.allocation === to.allocation) {
    // Drivers copy only between allocations. Going through another also makes overlap harmless.
    const scratch = sink.allocate(to.byteLength);
    copy(sink, from, scratch.whole);
    copy(sink, scratch.whole, to);
    scratch.dispose();
    return;
  }
  if (directCopyBytes(from, to) !== undefined) return sink.enqueue({ kind: 'copy', from, to });
  for (const part of chunks(to, sink.context.byteKernels.maxBytes)) {
    const begin = from.byteOffset + part.byteOffset - to.byteOffset;
    sink.enqueue({ kind: 'copy', from: between(from, begin, begin + part.byteLength), to: part });
  }
}

/** The length of `element` is a power of two up to 16, and divides the region's offset and length. */
export function fill(sink: Sink, to: Region, element: Uint8Array): void {
  const tile = new Uint8Array(16);
  for (let at = 0; at < tile.length; at += element.length) tile.set(element, at);
  for (const part of split(to)) {
    for (const chunk of chunks(part, sink.context.byteKernels.maxBytes)) {
      sink.enqueue({ kind: 'fill', to: chunk, tile });
    }
  }
}
