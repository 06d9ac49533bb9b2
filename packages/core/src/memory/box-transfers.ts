/** Strided writes, reads and copies. Assumes checked boxes that are not empty. */
import type { Size3 } from '@warpline/compiler';
import type { Outcome } from '../errors.js';
import type { Sink } from '../schedule/command.js';
import type { Lane } from '../schedule/lane.js';
import type { Region } from './allocation.js';
import { denseLayout, isDense, partsOf, regionOf, spanOf, volumeOf, type Box } from './box.js';
import { copy, read, write } from './transfers.js';

/** A copy between devices holds two parts of at most this size in host memory. */
const STAGING_BYTES = 2 ** 23;

function withScratch<T>(sink: Sink, size: Size3, use: (scratch: Box) => T): T {
  const allocation = sink.allocate(volumeOf(size));
  try {
    return use({ allocation, ...denseLayout(size) });
  } finally {
    allocation.dispose();
  }
}

/** Both boxes are on the sink's device, and may overlap. One may be pinned. */
export function copyBox(sink: Sink, from: Box, to: Box, size: Size3): void {
  if (isDense(from, size) && isDense(to, size)) return copy(sink, regionOf(from, size), regionOf(to, size));
  if (from.allocation === to.allocation) {
    return withScratch(sink, size, (scratch) => {
      copyBox(sink, from, scratch, size);
      copyBox(sink, scratch, to, size);
    });
  }
  const { maxBytes } = sink.context.byteKernels;
  const fits = (part: Size3): boolean => Math.max(spanOf(from, part), spanOf(to, part)) <= maxBytes;
  for (const [source, target, part] of partsOf(from, to, size, fits)) {
    sink.enqueue({ kind: 'copy-box', from: source, to: target, size: part });
  }
}

/** `data` holds the rows one after another, and is borrowed. */
export function writeBox(sink: Sink, to: Box, size: Size3, data: Uint8Array): void {
  if (isDense(to, size)) return write(sink, regionOf(to, size), data, 'borrowed');
  withScratch(sink, size, (scratch) => {
    writeBox(sink, scratch, size, data);
    copyBox(sink, scratch, to, size);
  });
}

/** Lends `use` a region that holds the rows of a box one after another. */
export function withRows<T>(sink: Sink, from: Box, size: Size3, use: (rows: Region) => T): T {
  if (isDense(from, size)) return use(regionOf(from, size));
  return withScratch(sink, size, (scratch) => {
    copyBox(sink, from, scratch, size);
    return use(regionOf(scratch, size));
  });
}

/**
 * Copies through the host, as a command of `lane`, whose device holds just one of the two boxes. At the other
 * end it follows every use so far, and every later use follows it.
 */
export function copyBetweenDevices(lane: Lane, from: Box, to: Box, size: Size3): void {
  for (const { allocation } of [from, to]) allocation.context.assertNotCapturing('A copy between devices');
  const outgoing = from.allocation.context === lane.context;
  const [near, far] = outgoing ? [from.allocation, to.allocation] : [to.allocation, from.allocation];
  near.admit(lane);
  const turn = lane.finished();
  let failure: Outcome;
  const transfer = async (): Promise<Outcome> => {
    failure = (await turn) ?? (await relay(from, to, size));
    // A copy that fails harms only its target.
    return outgoing ? failure : undefined;
  };
  const done = far.defer(transfer).then((outcome) => failure ?? outcome);
  lane.context.defer(done);
  lane.holdFor(done);
  lane.attribute({ ...regionOf(to, size), mode: 'write' });
  if (outgoing) near.note(lane, { mode: 'read' });
}

/** Reads each part while the one before it is written. Assumes that nothing else uses the boxes. */
async function relay(from: Box, to: Box, size: Size3): Promise<Outcome> {
  const [reader, writer] = [from.allocation.context.setupLane(), to.allocation.context.setupLane()];
  const staging: Uint8Array[] = [];
  let written: Promise<Outcome> | undefined;
  let failure: Outcome;
  let count = 0;
  try {
    for (const [source, target, part] of partsOf(from, to, size, (part) => volumeOf(part) <= STAGING_BYTES)) {
      const buffer = (staging[count++ % 2] ??= new Uint8Array(Math.min(volumeOf(size), STAGING_BYTES)));
      const bytes = buffer.subarray(0, volumeOf(part));
      failure =
        (await withRows(reader, source, part, (rows) => read(reader, rows, bytes))) ?? (await written);
      if (failure) break;
      writeBox(writer, target, part, bytes);
      written = writer.finished();
    }
  } catch (cause) {
    failure = reader.context.driverError(cause);
  }
  return (await written) ?? failure;
}
