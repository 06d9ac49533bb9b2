/** Puts faults into words. */
import { formatDiagnostic, locationOf, type SourceLocation } from '../../../compile-error.js';
import type { Size3 } from '../../../ir/kernel.js';
import type { Span } from '../../../ir/span.js';
import { sizeOf, type Type } from '../../../ir/types.js';
import { GRID_LAYOUT } from '../../../kernel-interface.js';
import type { JsLaunch } from '../launch.js';
import type { Absence } from './attendance.js';
import type { Visit } from './history.js';
import type { WatchedObject, WatchList } from '../../../passes/checked/watch-list.js';

/** What a kernel did wrong. The message shows the source line. */
export interface Fault {
  readonly message: string;
  readonly location: SourceLocation;
}

/** A byte of an object that holds `bytes` of them. */
export interface Place {
  readonly object: WatchedObject;
  readonly offset: number;
  readonly bytes: number;
}

const VERBS = { read: 'reads', write: 'writes', atomic: 'atomically updates' };

/** How the user would index an object: the lengths of the inner arrays, and the size of what they hold. */
function shapeOf(object: Exclude<WatchedObject, { kind: 'null' | 'unwatched' }>): {
  name: string;
  noun: string;
  lengths: number[];
  size: number;
} {
  if (object.kind === 'view') {
    return { name: object.view.name, noun: 'buffer', lengths: [Infinity], size: object.view.elementBytes };
  }
  const { name, parameter, space } = object.storage;
  const lengths: number[] = [];
  let type: Type = object.storage.type;
  for (; type.kind === 'array'; type = type.element) lengths.push(type.length);
  const noun = `${space} ${lengths.length > 0 ? 'array' : 'variable'}`;
  return { name: parameter ?? name, noun, lengths, size: sizeOf(type) };
}

/** Such as `tile[3][16]`, and `the local array tile`. */
function describe({ object, offset, bytes }: Place): { element: string; whole: string; extent: string } {
  if (object.kind === 'null' || object.kind === 'unwatched')
    return { element: 'through a null or unset pointer', whole: '', extent: '' };
  const { name, noun, lengths, size } = shapeOf(object);
  const whole = `the ${noun} ${name}`;
  if (lengths.length === 0) {
    return { element: offset === 0 ? name : `byte ${offset} of ${name}`, whole, extent: `${bytes} bytes` };
  }
  let index = Math.floor(offset / size);
  let inner = '';
  for (const length of lengths.slice(1).reverse()) {
    inner = `[${index - Math.floor(index / length) * length}]${inner}`;
    index = Math.floor(index / length);
  }
  const count = lengths.length > 1 ? lengths.join(' × ') : Math.floor(bytes / size);
  return { element: `${name}[${index}]${inner}`, whole, extent: `${count} element${count === 1 ? '' : 's'}` };
}

function unflatten(index: number, width: number, height: number): Size3 {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

export class Reports {
  readonly #watchList: WatchList;
  readonly #launch: JsLaunch;
  readonly #groupSize: number;

  constructor(watchList: WatchList, launch: JsLaunch) {
    this.#watchList = watchList;
    this.#launch = launch;
    this.#groupSize = watchList.localSize.reduce((product, size) => product * size);
  }

  outOfBounds(visit: Visit, place: Place): Fault {
    const { kind, span } = this.#watchList.accesses[visit.site]!;
    const { element, whole, extent } = describe(place);
    const limit = whole && `, but ${whole} has ${extent}`;
    return this.#fault(
      `out-of-bounds access: ${this.#worker(visit.worker)} ${VERBS[kind]} ${element}${limit}.`,
      span,
    );
  }

  unset(visit: Visit, place: Place): Fault {
    const { kind, span } = this.#watchList.accesses[visit.site]!;
    const act = `${this.#worker(visit.worker)} ${VERBS[kind]} ${describe(place).element}`;
    return this.#fault(`read of unset local memory: ${act}, which nothing in its group has written.`, span);
  }

  /** `unfenced` is the space, when a barrier without its flag lies between the two. */
  race(visit: Visit, earlier: Visit, place: Place, unfenced?: string): Fault {
    const [site, other] = [this.#watchList.accesses[visit.site]!, this.#watchList.accesses[earlier.site]!];
    const { element, whole } = describe(place);
    let cure = 'Put a barrier between the two, or use atomics.';
    if (unfenced) cure = `The barrier between the two lacks CLK_${unfenced.toUpperCase()}_MEM_FENCE.`;
    if (this.#groupOf(visit.worker) !== this.#groupOf(earlier.worker))
      cure = 'No barrier orders different groups: use atomics, or two launches.';
    const rival = `${this.#worker(earlier.worker)} ${VERBS[other.kind]} it`;
    const act = `${this.#worker(visit.worker)} ${VERBS[site.kind]} ${element}`;
    const { message, location } = this.#fault(
      `data race on ${whole}: ${act}, and ${rival}. ${cure}`,
      site.span,
    );
    return { message: `${message}\n${formatDiagnostic('note', `${rival} here`, other.span)}`, location };
  }

  divergentBarrier({ site, present, absent }: Absence, firstWorker: number, item: number): Fault {
    const { subgroup, reduces, span } = this.#watchList.barriers[site]!;
    const cure = reduces ? ' Let the others give a value that changes nothing, such as 0 in a sum.' : '';
    const scope = subgroup ? 'subgroup' : 'group';
    return this.#fault(
      `divergent barrier: ${this.#worker(firstWorker + present[0]!)} reaches it, and ` +
        `${this.#worker(firstWorker + item)} does not. Only ${present.length} of the ${scope}'s ` +
        `${present.length + absent.length} work-items wait here, but all must, equally often.${cure}`,
      span,
    );
  }

  #fault(message: string, span: Span): Fault {
    return {
      message: formatDiagnostic('error', `${this.#watchList.kernel}: ${message}`, span),
      location: locationOf(span),
    };
  }

  #groupOf(worker: number): number {
    return Math.floor(worker / this.#groupSize);
  }

  /** Such as `work-item 70 (local 6 in group 1)`, with the ids that the kernel itself would get. */
  #worker(worker: number): string {
    const { localSize } = this.#watchList;
    const { width, height, block } = this.#launch;
    const word = (offset: number, axis = 0): number => block.getUint32(offset + 4 * axis, true);
    const show = (ids: readonly number[]): string => {
      const dimensions = word(GRID_LAYOUT.dimensions);
      return dimensions === 1 ? `${ids[0]}` : `[${ids.slice(0, dimensions).join(', ')}]`;
    };
    const local = unflatten(worker % this.#groupSize, localSize[0], localSize[1]);
    const group = unflatten(this.#groupOf(worker), width, height).map(
      (id, axis) => id + word(GRID_LAYOUT.groupBase, axis),
    );
    const global = group.map(
      (id, axis) => id * localSize[axis]! + local[axis]! + word(GRID_LAYOUT.globalOffset, axis),
    );
    return `work-item ${show(global)} (local ${show(local)} in group ${show(group)})`;
  }
}
