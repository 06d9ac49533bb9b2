/** The OpenCL C of a pass. */
import { repeat } from '@warpline/kit';
import { productOf, range } from '../factors.js';
import { butterfly } from './butterfly.js';
import { Code, conjugate, NOTHING, ZERO, type Complex } from './code.js';
import { indexAt, mirrorsOf, spell, type Index } from './indices.js';
import { SCALARS, tablesOf, type Pass } from './pass.js';
import { Ports, type Half } from './ports.js';
import { twiddleRowsOf, walkOf, type Step, type Walk } from './tile.js';
import { turnsOf, writeOpening, writeSweep, type Sweep } from './units.js';

export const KERNEL_NAME = 'fft';

/** The sum of a number's digits, each times its weight. The digits are listed from the least significant. */
function weighDigits(number: string, digits: readonly (readonly [radix: number, weight: number])[]): string {
  const merged: [radix: number, weight: number][] = [];
  for (const [radix, weight] of digits) {
    const last = merged.at(-1);
    if (last && last[0] * last[1] === weight) last[0] *= radix;
    else merged.push([radix, weight]);
  }
  const terms = merged.flatMap(([radix, weight], at) => {
    const below = productOf(merged.slice(0, at).map(([lower]) => lower));
    const digit = `${number}${below > 1 ? ` / ${below}` : ''}${at < merged.length - 1 ? ` % ${radix}` : ''}`;
    return weight === 0 ? [] : [weight === 1 ? digit : `${digit} * ${weight}`];
  });
  return terms.join(' + ') || '0';
}

class StepWriter {
  readonly #code: Code;
  readonly #pass: Pass;
  readonly #ports: Ports;
  readonly #step: Step;
  readonly #walk: Walk;
  /** The elements in a unit of work. */
  readonly #size: number;
  readonly #readsSource: boolean;
  readonly #writesSink: boolean;
  /** Whether it is the first stage; the last. */
  readonly #opens: boolean;
  readonly #closes: boolean;

  constructor(code: Code, pass: Pass, step: Step) {
    const { steps, radices, lanes } = pass.schedule;
    const stages = steps.filter(({ digit }) => digit !== undefined);
    this.#code = code;
    this.#pass = pass;
    this.#ports = new Ports(code, pass);
    this.#step = step;
    this.#walk = walkOf(pass.work, radices, lanes, step);
    this.#size = this.#walk.own === undefined ? 1 : radices[this.#walk.own]!;
    this.#readsSource = step === steps[0];
    this.#writesSink = step === steps.at(-1);
    this.#opens = step === stages[0];
    this.#closes = step === stages.at(-1);
  }

  write(): void {
    const code = this.#code;
    const { kind, digit, across } = this.#step;
    const turns = turnsOf(this.#pass, this.#walk.units);
    const sweep: Sweep = {
      units: this.#walk.units,
      across,
      usesLines: this.#readsSource || this.#writesSink || this.#opens || this.#closes || kind === 'convolve',
      stores: this.#writesSink,
      unrolled: turns * this.#size <= this.#pass.schedule.mostUnrolled,
    };
    const each = (body: () => void, first = this.#firstIndex()): void =>
      writeSweep(code, this.#pass, sweep, () => {
        code.line(`int i = ${first};`);
        body();
      });
    code.line(digit === undefined ? `// ${kind}` : `// ${kind}, radix ${this.#size}`);
    if (kind === 'unfold' && this.#readsSource) return each(() => this.#unfoldSource());
    // A CPU fetches ahead of one stream through all of a lane's lines, but not from both ends of each.
    const ascends = code.lanes > 1 && !across;
    if (kind === 'unfold') {
      if (!ascends) return each(() => this.#unfoldTile());
      each(() => this.#unfoldTile('lower'));
      return each(() => this.#unfoldTile('upper'), `${sweep.units - 1} - j`);
    }
    if (ascends && kind === 'copy' && this.#readsSource && this.#pass.source.symmetry === 'folded')
      this.#touchSource(sweep);
    if (kind === 'copy' && this.#size > 1) return each(() => this.#copyRun());
    if (!this.#readsSource || turns === 1 || !sweep.unrolled) return each(() => this.#finish(this.#load()));

    // All of a work-item's loads are in flight before it uses the first.
    let loaded: Complex[] = [];
    code.line(`value held[${turns}][${this.#size}];`);
    each(() => {
      loaded = this.#load();
      loaded.forEach((value, q) => value !== ZERO && code.line(`held[turn][${q}] = ${code.pack(value)};`));
    });
    const recall = (value: Complex, q: number): Complex => {
      if (value === ZERO) return value;
      const { re, im } = code.unpack(`held[turn][${q}]`);
      return { re, im: value.im.factor === 0 ? NOTHING : im };
    };
    each(() => this.#finish(loaded.map(recall)));
  }

  /** In the natural order the first digit is the most significant, and where the last is transformed it is the least. */
  #firstIndex(): string {
    const { digit } = this.#step;
    if (digit === undefined) return this.#size > 1 ? `j * ${this.#size}` : 'j';
    const { radices } = this.#pass.schedule;
    return this.#weigh('j', (other) =>
      productOf(digit === 0 ? radices.slice(other + 1) : radices.slice(0, other)),
    );
  }

  #weigh(unit: string, weightOf: (digit: number) => number): string {
    const { radices } = this.#pass.schedule;
    return weighDigits(
      unit,
      this.#walk.digits.map((digit) => [radices[digit]!, weightOf(digit)]),
    );
  }

  /** The place in its line of a unit's element, for a step that meets global memory, or opens or closes the stages. */
  #indexOf(q: number): Index {
    return indexAt('i', this.#step.kind === 'copy' ? q : q * this.#walk.units);
  }

  /** How many of a unit's elements count, if the upper half of a line does not. */
  #liveOf(isHalf: boolean): number {
    return isHalf ? Math.ceil(this.#size / 2) : this.#size;
  }

  #placeInTile(unit: string): string {
    const { strides } = this.#pass.schedule;
    return `vector * ${strides[0]} + ${this.#weigh(unit, (digit) => strides[digit + 1]!)}`;
  }

  /** Gives the names of a unit's elements in the tile. */
  #cells(): (q: number) => string {
    const first = this.#code.declare('local value *', `tile + (${this.#placeInTile('j')})`);
    const { own } = this.#walk;
    return (q) => `${first}[${own === undefined ? 0 : q * this.#pass.schedule.strides[own + 1]!}]`;
  }

  #load(): Complex[] {
    const live = this.#liveOf(this.#opens && this.#pass.work.halfIn);
    const cellOf = this.#readsSource ? undefined : this.#cells();
    const load = (q: number): Complex =>
      cellOf ? this.#code.unpack(cellOf(q)) : this.#ports.read(this.#indexOf(q));
    return range(this.#size).map((q) => (q < live ? load(q) : ZERO));
  }

  #copyRun(): void {
    const cellOf = this.#cells();
    for (const q of range(this.#size)) {
      if (this.#writesSink) this.#ports.write(this.#indexOf(q), this.#code.unpack(cellOf(q)));
      else this.#code.line(`${cellOf(q)} = ${this.#code.pack(this.#ports.read(this.#indexOf(q)))};`);
    }
  }

  /** Gives what multiplies a unit's element by its twiddle within the tile. */
  #twiddler(): (value: Complex, q: number) => Complex {
    const code = this.#code;
    const { schedule } = this.#pass;
    const own = this.#step.digit!;
    const rows = twiddleRowsOf(schedule)[own];
    if (!rows) return (value) => value;
    const weightOf = (digit: number): number =>
      digit > own ? productOf(schedule.radices.slice(digit + 1)) * rows.indexStride : 0;
    const index = code.declare('uint', this.#weigh('j', weightOf));
    const known: Complex[] = [];
    const powerOf = (q: number): Complex => {
      const [row, highest] = [rows.powers.indexOf(q), 2 ** Math.floor(Math.log2(q))];
      return (known[q] ??=
        row < 0
          ? code.multiply(powerOf(highest), powerOf(q - highest))
          : this.#ports.lookUp('twiddles', [indexAt(index, rows.start + row * rows.powerStride)]));
    };
    return (value, q) => (q === 0 ? value : code.multiply(value, powerOf(q)));
  }

  /** What happens to the elements before the first stage. */
  #enter(values: readonly Complex[]): Complex[] {
    const { source, work } = this.#pass;
    const twiddleOf = this.#ports.twiddlesOf('i', this.#walk.units, this.#size);
    return values.map((value, q) => {
      if (source.twiddled) return this.#code.multiply(value, twiddleOf(q));
      return work.halfIn && value !== ZERO
        ? this.#code.multiply(value, this.#ports.chirpOf(this.#indexOf(q)))
        : value;
    });
  }

  /** The second transform of a convolution is the forward one of its conjugate. */
  #convolve(values: readonly Complex[]): Complex[] {
    const code = this.#code;
    const isPart = !this.#pass.work.halfIn;
    const factorOf = (q: number): Complex => {
      const { offset } = this.#indexOf(q);
      const indices = isPart
        ? range(code.lanes).map((lane) => indexAt(`(place${lane} + i)`, offset))
        : [this.#indexOf(q)];
      return this.#ports.lookUp('spectrum', indices);
    };
    return butterfly(
      code,
      values.map((value, q) => conjugate(code.multiply(value, factorOf(q)))),
    );
  }

  /** Each result is finished just before it is stored, since a CPU has few registers. */
  #finish(loaded: readonly Complex[]): void {
    const [code, ports, { kind }] = [this.#code, this.#ports, this.#step];
    const { sink, work } = this.#pass;
    let values = this.#opens ? this.#enter(loaded) : loaded;
    if (kind === 'up') values = values.map(this.#twiddler());
    if (kind !== 'copy') values = butterfly(code, values);
    if (kind === 'convolve') values = this.#convolve(values);

    const live = this.#liveOf(this.#closes && work.halfOut);
    const twiddle = kind === 'down' ? this.#twiddler() : undefined;
    const twiddleOf = ports.twiddlesOf('i', this.#walk.units, live);
    const cellOf = this.#writesSink ? undefined : this.#cells();
    for (const q of range(live)) {
      let value = twiddle ? twiddle(values[q]!, q) : values[q]!;
      if (this.#closes && work.halfOut)
        value = code.multiply(conjugate(value), ports.chirpOf(this.#indexOf(q)));
      if (this.#closes && sink.twiddled) value = code.multiply(value, twiddleOf(q));
      if (cellOf) code.line(`${cellOf(q)} = ${code.pack(value)};`);
      else ports.write(this.#indexOf(q), value);
    }
  }

  #unfoldSource(): void {
    const [code, ports] = [this.#code, this.#ports];
    const wanted = ports.positionsOf(indexAt('i'), this.#pass.source);
    const isWanted = (lane: number): string => `${spell(wanted[lane]!)} <= period / 2`;
    const eachLane = (): void => {
      const k = ports.clamp(wanted, 'period / 2');
      ports.writeUnfolded(k, ports.fetch(k), ports.fetch(ports.partnersOf(k)), { isWanted });
    };
    if (!this.#pass.consecutive) return eachLane();
    code.block(`if (${spell(wanted[0]!)} > 0 && ${isWanted(code.lanes - 1)})`, () =>
      ports.writeUnfolded(wanted, ports.fetch(wanted), ports.fetch(mirrorsOf(wanted)), {}),
    );
    code.block(`else if (${isWanted(0)})`, eachLane);
  }

  #unfoldTile(half?: Half): void {
    const [code, ports] = [this.#code, this.#ports];
    code.guard([this.#pass.work.halfOut && 'i <= period / 2'], () => {
      const k = [indexAt('i')];
      const partner = code.declare('uint', ports.partnersOf(k)[0]!.base);
      const units = [half === 'upper' ? '(uint)i' : 'j', partner];
      const [lower, upper] = units.map((unit) => code.unpack(`tile[${this.#placeInTile(unit)}]`));
      ports.writeUnfolded(k, lower!, upper!, { half });
    });
  }

  /** Brings the lines into the cache, by loading an element of each cache line into a cell that is then overwritten. */
  #touchSource(sweep: Sweep): void {
    const [code, ports] = [this.#code, this.#ports];
    const distance = 2 * code.lanes;
    writeSweep(
      code,
      this.#pass,
      { ...sweep, units: Math.floor(this.#pass.work.length / distance) + 1 },
      () => {
        const position = ports.clamp([indexAt(`(int)j * ${distance}`)], 'period');
        code.line(`tile[0] = ${code.pack(ports.fetch(position))};`);
      },
    );
  }
}

/** A `value` is the real parts of its lanes, then the imaginary ones. `gather` makes one from a complex number for each lane. */
function preludeOf({ real, source, sink, schedule: { lanes } }: Pass): string {
  const type = real === 'f32' ? 'float' : 'double';
  const types = `typedef ${type} real;
typedef ${type}2 complex;
typedef ${type}${lanes > 1 ? lanes : ''} lanes;
typedef ${type}${2 * lanes} value;
typedef ${source.element === 'complex' ? 'complex' : 'real'} from_element;
typedef ${sink.element === 'complex' ? 'complex' : 'real'} to_element;`;
  if (lanes === 1) return types;
  if (lanes === 2)
    return `${types}
typedef long2 mask;
#define gather(a, b) ((value)(a, b)).s0213`;
  return `${types}
typedef int4 mask;
value gather(complex a, complex b, complex c, complex d) {
  lanes low = (lanes)(a, b), high = (lanes)(c, d);
  return (value)(low.even, high.even, low.odd, high.odd);
}`;
}

export function sourceOf(pass: Pass): string {
  const { steps, lanes, vectors, strides } = pass.schedule;
  const code = new Code(pass.real, lanes);
  if (steps.length > 1) code.line(`local value tile[${vectors * strides[0]!}];`);
  writeOpening(code, pass);
  for (const step of steps) {
    // The sink may be the source, all of whose loads come before the first barrier.
    const fences = `CLK_LOCAL_MEM_FENCE${step === steps[1] ? ' | CLK_GLOBAL_MEM_FENCE' : ''}`;
    if (step !== steps[0] && lanes === 1) code.line(`barrier(${fences});`);
    new StepWriter(code, pass, step).write();
  }
  const axisOf = (axis: number): string =>
    `uint length${axis}, int from_stride${axis}, int to_stride${axis}, uint place_stride${axis}`;
  const parameters = [
    'global const from_element *from, global to_element *to, uint from_offset, uint to_offset',
    ...tablesOf(pass).map((name) => `global const complex *${name}`),
    ...Object.entries(SCALARS).map(([name, type]) => `${type} ${name}`),
    repeat(pass.rank, axisOf, ', '),
  ];
  return `${preludeOf(pass)}

kernel void ${KERNEL_NAME}(
    ${parameters.join(',\n    ')}) {
${code.toString()}
}
`;
}
