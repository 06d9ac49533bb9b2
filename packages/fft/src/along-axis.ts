/** Plans and enqueues a transform along one axis of strided views. */
import { mergeAxes, MOST_ELEMENTS, type Call, type Strided } from '@warpline/array/unstable';
import { formatOf, type BufferView } from '@warpline/core';
import { range } from './factors.js';
import { distanceOf, type View } from './plan/launch.js';
import type { End, Kind, Plan } from './plan/plan.js';
import type { Workshop } from './workshop.js';

export interface AxisTransform {
  readonly kind: Kind;
  readonly axis: number;
  readonly length: number;
  readonly scale: number;
}

export type Step = () => void;

/** A piece of a batch keeps at least this many neighbouring lines, so that its accesses stay wide. */
const LEAST_NEIGHBOURS = 16;

const isReal = ({ buffer: { dtype } }: Strided): boolean => formatOf(dtype).component === dtype;

/** Some of the places along an axis. */
export function partOf(view: Strided, axis: number, start: number, length: number): Strided {
  const { buffer, shape, strides, offset } = view;
  return { buffer, shape: shape.with(axis, length), strides, offset: offset + start * strides[axis]! };
}

/** Finds a plan's tables, and gives what enqueues it. */
function bind(
  call: Call,
  workshop: Workshop,
  plan: Plan,
  from: Strided,
  to: Strided,
): (scratch?: BufferView) => void {
  const offsetOf = ({ buffer, offset }: View): number => {
    if (buffer === 'scratch') return offset;
    return buffer === 'from' ? from.offset / (plan.pairsFrom ? 2 : 1) : to.offset / (plan.pairsTo ? 2 : 1);
  };
  const tables = plan.launches.map(({ pass, tables: wanted }) =>
    wanted.map((table) => workshop.tableFor(pass.data.real, table)),
  );
  return (scratch) => {
    const buffers = { from: from.buffer, to: to.buffer, scratch: scratch! };
    plan.launches.forEach(({ pass, dims, source, sink, scalars }, at) => {
      const ends = [buffers[source.buffer], buffers[sink.buffer], offsetOf(source), offsetOf(sink)];
      call.executor.launch(workshop.kernelFor(pass), dims, [...ends, ...tables[at]!, ...scalars]);
    });
  };
}

/**
 * Refuses a length, or finds room for its tables, and gives the steps that enqueue the transform.
 * The views differ only along the axis, where `from` is no longer than is needed. They are apart, or the same elements.
 */
export function stepsAlong(
  call: Call,
  workshop: Workshop,
  transform: AxisTransform,
  from: Strided,
  to: Strided,
): Step[] {
  if (to.shape.includes(0)) return [];
  const { kind, axis, length, scale } = transform;
  const real = formatOf(to.buffer.dtype).component as 'f32' | 'f64';
  const batch = mergeAxes(to.shape.with(axis, 1), [from.strides, to.strides]);
  const endOf = (view: Strided, which: number): End => ({
    isReal: isReal(view),
    isEven: view.offset % 2 === 0,
    length: view.shape[axis]!,
    stride: view.shape[axis]! > 1 ? view.strides[axis]! : 1,
    batch: batch.map(({ strides }) => strides[which]!),
  });
  const lengths = batch.map((each) => each.length);
  const plan = workshop.planFor(real, {
    kind,
    length,
    scale,
    batch: lengths,
    from: endOf(from, 0),
    to: endOf(to, 1),
  });
  if (plan.scratchLength === 0) return [bind(call, workshop, plan, from, to)];

  const { scratchBytes, elementBytes } = workshop.machineFor(real);
  const { maxAllocation, maxBindingSize } = call.info.limits;
  const [outermost] = [...to.shape.keys()]
    .filter((other) => other !== axis && to.shape[other]! > 1)
    .sort((a, b) => distanceOf(to.strides[b]!) - distanceOf(to.strides[a]!));
  if (outermost !== undefined) {
    const whole = to.shape[outermost]!;
    const fitting = (bytes: number): number =>
      Math.floor((whole * bytes) / (plan.scratchLength * elementBytes));
    const isInner = [from, to].some(
      ({ strides }) => distanceOf(strides[outermost]!) < distanceOf(strides[axis]!),
    );
    const wanted = Math.max(fitting(scratchBytes), isInner ? LEAST_NEIGHBOURS : 1);
    const most = Math.max(
      1,
      Math.min(wanted, fitting(Math.min(maxAllocation, maxBindingSize, MOST_ELEMENTS * elementBytes))),
    );
    const piece = Math.ceil(whole / Math.ceil(whole / most));
    if (piece < whole)
      return range(Math.ceil(whole / piece)).flatMap((at) => {
        const [source, sink] = [from, to].map((view) =>
          partOf(view, outermost, at * piece, Math.min(piece, whole - at * piece)),
        );
        return stepsAlong(call, workshop, transform, source!, sink!);
      });
  }
  const enqueue = bind(call, workshop, plan, from, to);
  return [() => call.executor.withScratch(real === 'f32' ? 'c64' : 'c128', plan.scratchLength, enqueue)];
}
