/**
 * A kernel's loads and stores in global memory. The code here takes for granted the pointers `from0` and `to0` and the
 * integer `place0` of a line, and the same for each further lane.
 */
import { range } from '../factors.js';
import { conjugate, NOTHING, timesI, type Code, type Complex, type Term } from './code.js';
import {
  indexAt,
  inLane,
  mirrorsOf,
  partOfPair,
  runOf,
  spell,
  type Index,
  type Indices,
  type Run,
} from './indices.js';
import { hasOwnChirp, type Pass, type Port } from './pass.js';

/** The frequencies up to the middle of the pairs' transform, or their mirrors. */
export type Half = 'lower' | 'upper';

/** The condition on which a lane is stored, if there is one. */
type Guard = (lane: number) => string | false;

/** A run of twiddles takes a second step from the table after this many, so that errors do not add up. */
const SHORT_STEPS = 4;

function runIn({ element, limited, unit, adjacent }: Port, positions: Indices): Run | undefined {
  if (adjacent) return { start: positions[0]!, descends: false };
  return element === 'complex' && unit && !limited ? runOf(positions) : undefined;
}

export class Ports {
  readonly #code: Code;
  readonly #pass: Pass;
  readonly #lanes: readonly number[];

  constructor(code: Code, pass: Pass) {
    this.#code = code;
    this.#pass = pass;
    this.#lanes = range(code.lanes);
  }

  positionsOf(index: Index, { placed }: Pick<Port, 'placed'>): Indices {
    if (!placed) return [index];
    const positionOf = (lane: number): Index => this.#integer(`${spell(index)} * step + place${lane}`);
    return this.#pass.consecutive ? this.#runFrom(positionOf(0).base) : this.#lanes.map(positionOf);
  }

  /** Each position, or `last` if that is less. */
  clamp(positions: Indices, last: string): Indices {
    return positions.map((position) => this.#integer(`min(${spell(position)}, ${last})`));
  }

  lookUp(table: string, indices: Indices): Complex {
    const entryOf = ({ base, offset }: Index): string => `(${table} + ${base})[${offset}]`;
    const run = runOf(indices);
    if (run) return this.#loadRun(entryOf(run.start), run);
    if (indices.length === this.#lanes.length) return this.#gather((lane) => entryOf(indices[lane]!));
    const { base, offset } = indices[0]!;
    const partOf = (part: number): Term =>
      this.#code.term(`((global const real *)(${table} + ${base}))[${2 * offset + part}]`);
    return { re: partOf(0), im: partOf(1) };
  }

  /** Gives the twiddles between passes for the elements `first + q * distance`, with `q` below `count`. */
  twiddlesOf(first: string, distance: number, count: number): (q: number) => Complex {
    const rootAt = (index: string | number): Complex =>
      this.#rootOf(
        'roots',
        'root_bits',
        this.#lanes.map((lane) => this.#integer(`${index} * place${lane}`)),
      );
    const known: Complex[] = [];
    const steps: Complex[] = [];
    const twiddleOf = (q: number): Complex => {
      if (q === 0) return (known[0] ??= rootAt(first));
      const back = q >= SHORT_STEPS && count > 2 * SHORT_STEPS ? SHORT_STEPS : 1;
      return (known[q] ??= this.#code.multiply(
        twiddleOf(q - back),
        (steps[back] ??= rootAt(back * distance)),
      ));
    };
    return twiddleOf;
  }

  /** The chirp's factor for an element. It is zero past the end. */
  chirpOf(index: Index): Complex {
    return this.lookUp('chirp', this.positionsOf(index, { placed: !hasOwnChirp(this.#pass.work) }));
  }

  /** Past a chirp's end it repeats the last element, which the chirp then clears. */
  read(index: Index): Complex {
    const { source, work } = this.#pass;
    const isOwn = hasOwnChirp(work);
    const wanted = this.positionsOf(isOwn ? this.clamp([index], 'count - 1')[0]! : index, source);
    const positions = work.halfIn && !isOwn ? this.clamp(wanted, 'count - 1') : wanted;
    const mayBeFirst = index.offset === 0;
    const { re, im } =
      source.symmetry === 'folded'
        ? this.#readFolded(positions, mayBeFirst)
        : source.symmetry === 'mirrored'
          ? this.#readMirrored(positions, mayBeFirst)
          : this.fetch(positions);
    return { re, im: source.outer ? this.#code.weigh(im, 'sign') : im };
  }

  write(index: Index, value: Complex): void {
    const { sink, work } = this.#pass;
    const positions = this.positionsOf(index, sink);
    const isReal = sink.symmetry === 'mirrored' && index.offset === 0;
    const isWithinChirp = (lane: number): string | false =>
      work.halfOut && `${spell(hasOwnChirp(work) ? index : inLane(positions, lane))} < count`;
    this.#store(positions, isReal ? this.#realAtZero(value, positions) : value, isWithinChirp);
  }

  /** From the pairs' transform at `k` and `period - k`, stores twice the reals' transform at both, or in one `half`. */
  writeUnfolded(
    k: Indices,
    lower: Complex,
    upper: Complex,
    { half, isWanted = () => false }: { half?: Half; isWanted?: Guard },
  ): void {
    const [even, odd] = this.#halvesOf(lower, upper, this.#foldOf(k, this.#pass.sink));
    if (half !== 'upper') this.#store(k, this.#code.subtract(even, odd), isWanted);
    if (half === 'lower') return;
    // Conjugating the whole sum would give the last frequency a negative zero, and so the phase -π.
    const mirrored = this.#code.add(this.#code.add(upper, conjugate(lower)), conjugate(odd));
    this.#store(mirrorsOf(k), mirrored, isWanted);
  }

  /** Where the partners of these positions are in the pairs' transform, which has a period. */
  partnersOf(k: Indices): Indices {
    return k.map((position) => this.#integer(`${spell(position)} == 0 ? 0 : period - ${spell(position)}`));
  }

  fetch(positions: Indices): Complex {
    const { element, limited, unit } = this.#pass.source;
    const run = runIn(this.#pass.source, positions);
    if (run) return this.#loadRun(this.#placeOf('from', 0, run.start, unit), run);
    const load = (lane: number, position: Index): string => {
      const place = this.#placeOf('from', lane, position, unit);
      const zero = element === 'complex' ? '(complex)(0)' : '(real)0';
      return limited ? `${spell(position)} < from_limit ? ${place} : ${zero}` : place;
    };
    if (element === 'complex') return this.#gather((lane) => load(lane, inLane(positions, lane)));
    const partOf = (part: number): Term =>
      this.#spread((lane) => {
        const position = inLane(positions, lane);
        return load(lane, element === 'pair' ? partOfPair(position, part) : position);
      });
    return { re: partOf(0), im: element === 'pair' ? partOf(1) : NOTHING };
  }

  #integer(expression: string): Index {
    return indexAt(this.#code.declare('int', expression));
  }

  #runFrom(base: string): Indices {
    return this.#lanes.map((lane) => indexAt(base, lane));
  }

  /** The lanes, in the order of their elements in memory. */
  #orderOf(run: Run | undefined): readonly number[] {
    return run?.descends ? this.#lanes.toReversed() : this.#lanes;
  }

  #loadRun(first: string, run: Run): Complex {
    const components = [0, 1].flatMap((part) => this.#orderOf(run).map((at) => 2 * at + part));
    return this.#code.unpack(
      `vload${components.length}(0, (global const real *)&${first}).s${components.join('')}`,
    );
  }

  #placeOf(end: 'from' | 'to', lane: number, { base, offset }: Index, unit?: boolean): string {
    if (unit) return `(${end}${lane} + ${base})[${offset}]`;
    return `${end}${lane}[${spell({ base, offset })} * ${end}_stride]`;
  }

  #gather(elementOf: (lane: number) => string): Complex {
    const elements = this.#lanes.map(elementOf).join(', ');
    return this.#code.unpack(this.#lanes.length > 1 ? `gather(${elements})` : elements);
  }

  #spread(realOf: (lane: number) => string): Term {
    return this.#code.term(`(lanes)(${this.#lanes.map(realOf).join(', ')})`);
  }

  /** Chooses in each lane between two expressions of the type `lanes`. */
  #choose(positions: Indices, test: string, chosen: Term, other: Term): Term {
    const code = this.#code;
    if (chosen.factor === 0 && other.factor === 0) return NOTHING;
    const [yes, no] = [code.spell(chosen), code.spell(other)];
    if (positions.length === 1) return code.term(`${spell(positions[0]!)} ${test} ? ${yes} : ${no}`);
    return code.term(`select(${no}, ${yes}, (mask)(${positions.map(spell).join(', ')}) ${test})`);
  }

  #realAtZero({ re, im }: Complex, positions: Indices): Complex {
    return { re, im: this.#choose(positions, '== 0', NOTHING, im) };
  }

  #rootOf(table: string, bits: string, exponents: Indices): Complex {
    const fineOf = (exponent: Index): Index => indexAt(`(${spell(exponent)} & (1 << ${bits}) - 1)`);
    const coarseOf = (exponent: Index): Index =>
      indexAt(`((${spell(exponent)} >> ${bits}) + (1 << ${bits}))`);
    // Consecutive exponents differ only in their lowest bits.
    const [fine, coarse] = runOf(exponents)
      ? [this.#runFrom(fineOf(exponents[0]!).base), [coarseOf(exponents[0]!)]]
      : [exponents.map(fineOf), exponents.map(coarseOf)];
    return this.#code.multiply(this.lookUp(table, fine), this.lookUp(table, coarse));
  }

  /** The root of twice the period. Its table has two levels for a line that takes several passes. */
  #foldOf(positions: Indices, { placed }: Port): Complex {
    return placed ? this.#rootOf('folds', 'fold_bits', positions) : this.lookUp('folds', positions);
  }

  /** What the even reals and the odd ones each add to a frequency. */
  #halvesOf(lower: Complex, upper: Complex, root: Complex): [even: Complex, odd: Complex] {
    const code = this.#code;
    const difference = code.subtract(lower, conjugate(upper));
    return [code.add(lower, conjugate(upper)), timesI(code.multiply(difference, root))];
  }

  #readFolded(positions: Indices, mayBeFirst: boolean): Complex {
    const [lower, upper] = [positions, mirrorsOf(positions)].map((each) =>
      mayBeFirst ? this.#realAtZero(this.fetch(each), positions) : this.fetch(each),
    );
    const root = conjugate(this.#foldOf(positions, this.#pass.source));
    return this.#code.add(...this.#halvesOf(lower!, upper!, root));
  }

  #readMirrored(positions: Indices, mayBeFirst: boolean): Complex {
    const stored = this.fetch(
      positions.map((position) => this.#integer(`min(${spell(position)}, period - ${spell(position)})`)),
    );
    const value = {
      re: stored.re,
      im: this.#choose(positions, '> period / 2', conjugate(stored).im, stored.im),
    };
    return mayBeFirst ? this.#realAtZero(value, positions) : value;
  }

  #store(positions: Indices, { re, im }: Complex, isWanted: Guard): void {
    const code = this.#code;
    const { sink } = this.#pass;
    const { element, limited, outer, unit, adjacent } = sink;
    const value = outer ? { re: code.weigh(re, 'scale_re'), im: code.weigh(im, 'scale_im') } : { re, im };
    // Adjacent lines share a position, and so a guard.
    const run = adjacent || !isWanted(0) ? runIn(sink, positions) : undefined;
    const interleaved = this.#orderOf(run).flatMap((lane) => [lane, lane + this.#lanes.length]);
    const isMixed = this.#lanes.length > 1 && element === 'complex';
    const name = code.declare(
      'value',
      isMixed ? `(${code.pack(value)}).s${interleaved.join('')}` : code.pack(value),
    );
    if (run) {
      const to = `(global real *)&${this.#placeOf('to', 0, run.start, unit)}`;
      return code.guard([isWanted(0)], () =>
        code.line(`vstore${2 * this.#lanes.length}(${name}, 0, ${to});`),
      );
    }
    for (const lane of this.#lanes) {
      const position = inLane(positions, lane);
      const store = (at: Index, components: string): void =>
        code.line(`${this.#placeOf('to', lane, at, unit)} = ${name}.s${components};`);
      code.guard([isWanted(lane), !!limited && `${spell(position)} < to_limit`], () => {
        if (element === 'complex') return store(position, `${2 * lane}${2 * lane + 1}`);
        store(element === 'pair' ? partOfPair(position, 0) : position, `${lane}`);
        if (element === 'pair') store(partOfPair(position, 1), `${lane + this.#lanes.length}`);
      });
    }
  }
}
