/** Checks `stream.copy` and `copyStrided`, and picks the way between device, other device and pinned memory. */
import type { Size3 } from '@warpline/compiler';
import { BufferView } from './buffer.js';
import { createHostArray, sizeOf, type Dtype } from './dtype.js';
import { describe, invalidArgument } from './errors.js';
import { assertLive } from './memory/allocation.js';
import { copyBetweenDevices, copyBox, withRows, writeBox } from './memory/box-transfers.js';
import {
  denseLayout,
  forEachRow,
  isDense,
  regionOf,
  spanOf,
  volumeOf,
  type Box,
  type Layout,
} from './memory/box.js';
import { checkOptions } from './options.js';
import { PinnedView } from './pinned-buffer.js';
import type { Sink } from './schedule/command.js';

/** Either end of a copy. */
export type CopyEnd<T extends Dtype = Dtype> = BufferView<T> | PinnedView<T>;

/** From one row to the next, or `[that, from one slice to the next]`. The default leaves no gaps. */
export type Strides = number | readonly [row: number, slice?: number];

/** A box of elements that starts where each view does. Sizes and strides count elements. */
export interface StridedCopy<T extends Dtype = Dtype> {
  readonly from: CopyEnd<T>;
  readonly to: CopyEnd<NoInfer<T>>;
  /** Elements in a row, rows in a slice, and slices. */
  readonly size: readonly [width: number, height: number, depth?: number];
  readonly fromStride?: Strides;
  readonly toStride?: Strides;
}

/** A box, and for pinned memory the view that it lies in. */
interface End extends Box {
  readonly pinned: PinnedView | undefined;
}

export function enqueueCopy(sink: Sink, from: CopyEnd, to: CopyEnd): void {
  checkEnds('copy', sink, from, to);
  if (from.length !== to.length) throw mismatch('copy', from, to);
  const size: Size3 = [from.byteLength, 1, 1];
  route(sink, endOf(from, denseLayout(size)), endOf(to, denseLayout(size)), size);
}

export function enqueueStridedCopy(sink: Sink, copy: StridedCopy): void {
  checkOptions('copyStrided', copy, ['from', 'to', 'size', 'fromStride', 'toStride']);
  checkEnds('copyStrided', sink, copy?.from, copy?.to);
  const { from, to } = copy;
  const [width, height = 1, depth = 1] = countsOf('size', copy.size, 3);
  const size: Size3 = [width! * sizeOf(from.dtype), height, depth];

  const checkedEnd = (name: string, view: CopyEnd, strides: Strides | undefined): End => {
    const [row = width!, slice = row * height] =
      strides === undefined ? [] : countsOf(`${name}Stride`, strides, 2);
    if (row < width! || slice < row * height) {
      throw invalidArgument(
        `copyStrided: ${name}Stride is [${row}, ${slice}], so rows or slices overlap. ` +
          `Pass at least ${width} for a row, and ${height} rows for a slice.`,
      );
    }
    const bytes = sizeOf(view.dtype);
    // A stride that is never taken may be any size, which a driver need not cope with.
    const rowStride = (height > 1 ? row : depth > 1 ? slice : width!) * bytes;
    const layout = { byteOffset: 0, rowStride, sliceStride: depth > 1 ? slice * bytes : rowStride * height };
    const reach = volumeOf(size) && spanOf(layout, size) / bytes;
    if (reach <= view.length) return endOf(view, layout);
    throw invalidArgument(
      `copyStrided: the box reaches ${reach} elements into ${name}, which holds ${view.length}. ` +
        'Check the size and the strides.',
    );
  };
  route(sink, checkedEnd('from', from, copy.fromStride), checkedEnd('to', to, copy.toStride), size);
}

function countsOf(name: string, value: unknown, most: number): (number | undefined)[] {
  const counts = [value].flat() as (number | undefined)[];
  const valid = (count: number | undefined, index: number): boolean =>
    count === undefined ? index > 0 : Number.isSafeInteger(count) && count >= 0;
  if (counts.length > 0 && counts.length <= most && counts.every(valid)) return counts;
  const found = Array.isArray(value) ? `[${value.map(describe).join(', ')}]` : describe(value);
  throw invalidArgument(`copyStrided: ${name} is ${found}. Pass 1 to ${most} whole numbers, 0 or more.`);
}

function mismatch(operation: string, from: CopyEnd, to: CopyEnd): Error {
  return invalidArgument(
    `${operation}: from holds ${from.length} ${from.dtype} elements, but to holds ${to.length} ${to.dtype}. ` +
      'Make them match with subarray() or reinterpret().',
  );
}

function checkEnds(operation: string, sink: Sink, from: CopyEnd, to: CopyEnd): void {
  const isHere = (end: CopyEnd): boolean =>
    end instanceof BufferView && end.allocation.context === sink.context;
  for (const [name, end] of Object.entries({ from, to })) {
    const label = `${operation}: ${name}`;
    if (!(end instanceof BufferView || end instanceof PinnedView)) {
      throw invalidArgument(`${label} is ${describe(end)}. Pass a buffer, or use write() or read().`);
    }
    end.allocation.context.assertUsable();
    assertLive(end, label);
    // A buffer may be on another device if the other end is on this one.
    if (end instanceof BufferView && !isHere(from) && !isHere(to)) end.assertUsableOn(sink.context, label);
  }
  if (from.dtype !== to.dtype) throw mismatch(operation, from, to);
}

function endOf(view: CopyEnd, layout: Layout): End {
  const { allocation, byteOffset } = view;
  return { ...layout, allocation, byteOffset, pinned: view instanceof PinnedView ? view : undefined };
}

/** Whether the driver can be given this end as it is. */
function isDirect(sink: Sink, end: End, other: End, size: Size3): boolean {
  const { context, block } = end.allocation;
  if (!end.pinned) return true;
  if (context !== sink.context || block.kind !== 'pinned' || other.pinned) return false;
  if (isDense(end, size) && isDense(other, size)) return true;
  // Vendors take only slices that are whole rows.
  const isRegular = ({ rowStride, sliceStride }: End): boolean => sliceStride % rowStride === 0;
  return sink.lane.queue.copyStrided !== undefined && isRegular(end) && isRegular(other);
}

function route(sink: Sink, from: End, to: End, size: Size3): void {
  if (volumeOf(size) === 0) return;
  if (!isDirect(sink, from, to, size) || !isDirect(sink, to, from, size))
    copyThroughArray(sink, from, to, size);
  else if (from.allocation.context === to.allocation.context) copyBox(sink, from, to, size);
  else copyBetweenDevices(sink.lane, from, to, size);
}

/** For pinned memory that is an ordinary array to this device. */
function copyThroughArray(sink: Sink, from: End, to: End, size: Size3): void {
  const host = from.pinned ? from : to;
  const inPlace = !(from.pinned && to.pinned) && isDense(host, size);
  const rows = inPlace ? bytesAt(host).subarray(0, volumeOf(size)) : createHostArray('u8', volumeOf(size));
  const moveRows = (source: Uint8Array, target: Uint8Array, ...layouts: [Layout, Layout]): void => {
    const visit = (begin: number, at: number): void =>
      target.set(source.subarray(begin, begin + size[0]), at);
    sink.enqueue({ kind: 'host', run: (failure) => failure ?? forEachRow(...layouts, size, visit) });
  };

  if (!from.pinned)
    withRows(sink, from, size, (region) => sink.enqueue({ kind: 'read', from: region, into: rows }));
  else if (!inPlace) moveRows(bytesAt(from), rows, { ...from, byteOffset: 0 }, denseLayout(size));
  else if (sink !== sink.lane || from.allocation.fills!.unfinished().length > 0) {
    // A driver takes the bytes when it is given the write, which may be before an earlier copy has filled them.
    sink.enqueue({ kind: 'host', run: () => {} });
  }
  if (!to.pinned) writeBox(sink, to, size, rows);
  else if (!inPlace) moveRows(rows, bytesAt(to), denseLayout(size), { ...to, byteOffset: 0 });
  if (from.pinned) sink.attribute({ ...regionOf(from, size), mode: 'read' });
  if (to.pinned) sink.attribute({ ...regionOf(to, size), mode: 'write' });
}

function bytesAt({ pinned }: End): Uint8Array {
  const { buffer, byteOffset, byteLength } = pinned!.array;
  return new Uint8Array(buffer, byteOffset, byteLength);
}
