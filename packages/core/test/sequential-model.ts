import fc from 'fast-check';

const LENGTH = 24;
const STREAMS = 4;
const SLOTS = 4;
/** Graphs hold one another, and would otherwise grow without end. */
const MAX_GRAPH = 60;
const KINDS = [
  ...['fill', 'write', 'copy', 'strided', 'launch', 'read', 'bufferRead', 'bufferWrite'],
  ...['renew', 'scratch', 'hold', 'yield', 'event', 'fail', 'recover', 'replace'],
  ...['capture', 'replay'],
];

const SOURCE = `kernel void add(global uchar *x, global const uchar *unused, uchar value) {
  x[get_global_id(0)] += value;
}`;

const operation = (kind) =>
  fc.record({
    kind,
    on: fc.nat(STREAMS - 1),
    other: fc.nat(STREAMS - 1),
    target: fc.nat(SLOTS - 1),
    source: fc.nat(SLOTS - 1),
    at: fc.nat(LENGTH / 2),
    from: fc.nat(LENGTH / 2),
    length: fc.nat(LENGTH / 2),
    value: fc.nat(255),
  });

/** Short enough to shrink. */
export const SHORT_RUNS = fc.array(operation(fc.constantFrom(...KINDS)), { minLength: 20, maxLength: 80 });

/**
 * Past every queue's capacity. Each run leaves out some kinds and makes others rare, since a read or a yield lets
 * the lanes catch up, and a failure skips all else.
 */
export const longRuns = (most) =>
  fc
    .noBias(
      fc.record({
        seed: fc.nat(),
        count: fc.integer({ min: most / 10, max: most }),
        streams: fc.integer({ min: 2, max: STREAMS }),
        weights: fc.tuple(...KINDS.map(() => fc.constantFrom(0, 0, 1, 30, 1000))),
      }),
    )
    .map((recipe) => {
      const kinds = KINDS.map((kind, index) => ({
        arbitrary: fc.constant(kind),
        weight: recipe.weights[index] + (kind === 'fill' ? 100 : 0),
      }));
      const settings = { seed: recipe.seed, numRuns: recipe.count, unbiased: true };
      const operations = fc.sample(operation(fc.oneof(...kinds)), settings);
      for (const each of operations) each.on %= recipe.streams;
      return Object.assign(operations, { [fc.toStringMethod]: () => JSON.stringify(recipe) });
    });

/** What the streams and buffers would hold if every operation ran in turn. A byte has a value, and its faults. */
class Model {
  lanes = Array.from({ length: STREAMS }, () => ({ fault: undefined }));

  static bytes(value) {
    return Array.from({ length: LENGTH }, () => ({ value, faults: [] }));
  }

  fail(on) {
    this.lanes[on].fault ??= { recovered: false };
  }

  recover(on) {
    if (this.lanes[on].fault) this.lanes[on].fault.recovered = true;
    this.lanes[on].fault = undefined;
  }

  /** `on` is absent for what belongs to no stream. */
  store(on, slot, places, bytes) {
    const [fault, memory] = [this.lanes[on]?.fault, slot.bytes];
    places.forEach((place, index) => {
      const { value, faults } = memory[place];
      memory[place] = fault ? { value, faults: [...new Set([...faults, fault])] } : bytes[index];
    });
  }

  load(on, slot, places) {
    const bytes = places.map((place) => slot.bytes[place]);
    const isSpoiled = bytes.some(({ faults }) => faults.some((fault) => !fault.recovered));
    return isSpoiled || this.lanes[on]?.fault ? 'aborted' : bytes.map(({ value }) => value);
  }
}

const range = (begin, length) => Array.from({ length }, (_, index) => begin + index);
const rows = (begin, width, stride) => [...range(begin, width), ...range(begin + stride, width)];
const clean = (values) => values.map((value) => ({ value: value % 256, faults: [] }));

class Player {
  reads = [];
  expected = [];
  model = new Model();
  graphs = [];
  /** The latest operations that a graph can hold. */
  recent = [];

  constructor(device, runsKernels) {
    this.device = device;
    this.runsKernels = runsKernels;
    this.add = device.createProgram(SOURCE).createKernel('add');
    this.streams = range(0, STREAMS).map(() => device.createStream());
    this.slots = range(0, SLOTS).map(() => ({ buffer: device.alloc('u8', LENGTH), bytes: Model.bytes(0) }));
  }

  view(slot, at, length) {
    return slot.buffer.subarray(at, at + length);
  }

  waitFor(on, other) {
    this.streams[on].waitFor(this.streams[other].record());
    if (this.model.lanes[other].fault) this.model.fail(on);
  }

  /** Streams that share a buffer are ordered by events. Nothing else is given any help. */
  use(on, ...slots) {
    for (const slot of slots) {
      if (slot.last !== undefined && slot.last !== on) this.waitFor(on, slot.last);
      slot.last = on;
    }
  }

  expectRead(read, expected) {
    this.reads.push(read.then(Array.from, (error) => error.code ?? error));
    this.expected.push(expected);
  }

  /** The memory that an operation names. A graph keeps what it was captured with, though the slots move on. */
  slotsOf({ kind, target, source, other }) {
    if (kind === 'replay') return this.graphs[other]?.slots ?? [];
    return (kind === 'fill' || kind === 'write' ? [target] : [target, source]).map(
      (slot) => this.slots[slot],
    );
  }

  capture({ on, other, length }) {
    const operations = this.recent.slice(-length - 1).map((operation) => ({ ...operation, on }));
    const sizeOf = ({ kind, other }) => 1 + (kind === 'replay' ? (this.graphs[other]?.size ?? 0) : 0);
    const size = operations.reduce((sum, each) => sum + sizeOf(each), 0);
    if (size > MAX_GRAPH) return;
    const slots = [...new Set(operations.flatMap((operation) => this.slotsOf(operation)))];
    const graph = this.streams[on].capture(() => operations.map((operation) => this.enqueue(operation)));
    this.graphs[other]?.graph.dispose();
    this.graphs[other] = { graph, slots, size };
  }

  /** The commands that need no host. Gives what they do to the model. */
  enqueue({ kind, on, other, target: targetIndex, source: sourceIndex, at, from, length, value }) {
    if (kind === 'replay') {
      const graph = this.graphs[other]?.graph;
      if (graph) this.streams[on].replay(graph);
      return (on) => graph?.result.forEach((apply) => apply(on));
    }
    const [target, source] = [this.slots[targetIndex], this.slots[sourceIndex]];
    const [stream, model, view] = [this.streams[on], this.model, this.view(target, at, length)];
    const places = range(at, length);
    const moved = (to, origins) => (on) =>
      model.store(
        on,
        target,
        to,
        origins.map((place) => source.bytes[place]),
      );
    if (kind === 'fill') {
      stream.fill(view, value);
      return (on) => model.store(on, target, places, clean(places.map(() => value)));
    }
    if (kind === 'write') {
      const data = Uint8Array.from(range(value, length));
      stream.write(view, data);
      data.fill(0);
      return (on) => model.store(on, target, places, clean(range(value, length)));
    }
    if (kind === 'copy') {
      stream.copy({ from: this.view(source, from, length), to: view });
      return moved(places, range(from, length));
    }
    if (kind === 'strided') {
      const [width, fromStride, toStride] = [length >> 2, 3 + (value % 7), 3 + (value % 5)];
      const [origin, to] = [this.view(source, from, 12), this.view(target, at, 12)];
      stream.copyStrided({ from: origin, to, size: [width, 2], fromStride, toStride });
      return moved(rows(at, width, toStride), rows(from, width, fromStride));
    }
    // Each alignment of a view is a variant, and compiling them all would take most of the time.
    const [start, added] = [at | 1, this.runsKernels ? value : 0];
    const touched = range(start, Math.min(length, LENGTH - start));
    const args = [this.view(target, start, touched.length), this.view(source, 0, LENGTH), value];
    stream.launch(this.add, { groups: touched.length, local: 1 }, args);
    return (on) => {
      const bytes = touched.map((place) => target.bytes[place]);
      model.store(
        on,
        target,
        touched,
        bytes.map((byte) => ({ ...byte, value: (byte.value + added) % 256 })),
      );
    };
  }

  play(operation) {
    const { kind, on, other, at, length, value } = operation;
    const target = this.slots[operation.target];
    const [stream, model, view] = [this.streams[on], this.model, this.view(target, at, length)];
    switch (kind) {
      case 'read':
        this.use(on, target);
        return this.expectRead(stream.read(view), model.load(on, target, range(at, length)));
      case 'bufferRead':
        return this.expectRead(view.read(), model.load(undefined, target, range(at, length)));
      case 'bufferWrite': {
        const data = Uint8Array.from(range(value, length));
        view.write(data);
        data.fill(0);
        return model.store(undefined, target, range(at, length), clean(range(value, length)));
      }
      case 'renew':
      case 'scratch': {
        target.buffer.dispose();
        const data = new Uint8Array(LENGTH).fill(value);
        const buffer = kind === 'renew' ? this.device.upload(data) : stream.alloc('u8', LENGTH);
        if (kind === 'scratch') buffer.write(data);
        this.slots[operation.target] = { buffer, bytes: Model.bytes(value) };
        return value < 32 && this.device.trim();
      }
      case 'hold':
        return stream.callback(() => new Promise(setImmediate));
      case 'event':
        return this.waitFor(on, other);
      case 'fail':
        stream.callback(() => Promise.reject(new Error('on purpose')));
        return model.fail(on);
      case 'recover':
        void stream.recover();
        return model.recover(on);
      case 'replace': {
        const event = stream.record();
        stream.dispose();
        this.streams[on] = this.device.createStream().callback(() => event.sync().catch(() => {}));
        return (model.lanes[on].fault = undefined);
      }
      case 'capture':
        return this.capture(operation);
      default:
        this.recent = [...this.recent.slice(-LENGTH), operation];
        this.use(on, ...this.slotsOf(operation));
        return this.enqueue(operation)(on);
    }
  }

  finish() {
    this.graphs.forEach(({ graph }) => graph.dispose());
    this.slots.forEach((slot) => {
      for (const at of range(0, LENGTH))
        this.expectRead(this.view(slot, at, 1).read(), this.model.load(undefined, slot, [at]));
    });
    for (const each of [...this.streams, ...this.slots.map(({ buffer }) => buffer)]) each.dispose();
  }
}

/** Enqueues the operations. Gives the reads among them, and what each would be if all ran in turn. */
export async function playAndModel(device, operations, { runsKernels = true } = {}) {
  const player = new Player(device, runsKernels);
  for (const operation of operations) {
    if (operation.kind === 'yield') await new Promise(setImmediate);
    else player.play(operation);
  }
  player.finish();
  return player;
}
