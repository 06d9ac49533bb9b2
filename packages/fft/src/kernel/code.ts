/**
 * Writes straight-line OpenCL C for complex arithmetic. A constant factor stays beside its variable until a sum takes
 * it in as a multiply-add, so signs, zeros and quarter turns cost nothing.
 */

/** A variable of the type `lanes`, times a constant. */
export interface Term {
  readonly name: string;
  readonly factor: number;
}

export interface Complex {
  readonly re: Term;
  readonly im: Term;
}

export const NOTHING: Term = { name: '', factor: 0 };
export const ZERO: Complex = { re: NOTHING, im: NOTHING };

const times = ({ name, factor }: Term, by: number): Term => ({ name, factor: factor * by });

export const scaled = ({ re, im }: Complex, by: number): Complex => ({
  re: times(re, by),
  im: times(im, by),
});
export const conjugate = ({ re, im }: Complex): Complex => ({ re, im: times(im, -1) });
export const timesI = ({ re, im }: Complex): Complex => ({ re: times(im, -1), im: re });

/** The sine and the cosine of an eighth of a turn differ in their last bit. */
const isUnit = (factor: number): boolean => Math.abs(Math.abs(factor) - 1) < 2 * Number.EPSILON;

/** The term that ranks higher keeps its factor through a sum. */
const rankOf = ({ factor }: Term): number =>
  (isUnit(factor) ? 1e9 : Math.abs(factor)) * (factor > 0 ? 1.001 : 1);

export class Code {
  /** How many lines of a batch a variable holds side by side. */
  readonly lanes: number;
  readonly #suffix: string;
  readonly #lines: string[] = [];
  /** The variables in scope that hold constant vectors. */
  #constants = new Map<number, string>();
  #depth = 1;
  #names = 0;

  constructor(real: 'f32' | 'f64', lanes: number) {
    this.lanes = lanes;
    this.#suffix = real === 'f32' ? 'f' : '';
  }

  toString(): string {
    return this.#lines.join('\n');
  }

  line(text: string): void {
    this.#lines.push('  '.repeat(this.#depth) + text);
  }

  block(head: string, body: () => void): void {
    this.line(`${head} {`.trim());
    const outer = this.#constants;
    this.#constants = new Map(outer);
    this.#depth++;
    body();
    this.#constants = outer;
    this.#depth--;
    this.line('}');
  }

  /** Runs `body` only where all the conditions hold. */
  guard(conditions: readonly (string | false)[], body: () => void): void {
    const tests = conditions.filter((condition) => condition !== false);
    if (tests.length > 0) this.block(`if (${tests.join(' && ')})`, body);
    else body();
  }

  /** Gives the name of a new variable. */
  declare(type: string, expression: string): string {
    const name = `t${this.#names++}`;
    this.line(`${type} ${name} = ${expression};`);
    return name;
  }

  term(expression: string, factor = 1): Term {
    return { name: this.declare('lanes', expression), factor };
  }

  /** The parts of an expression of the type `value`. */
  unpack(expression: string): Complex {
    const name = this.declare('value', expression);
    return { re: { name: `${name}.lo`, factor: 1 }, im: { name: `${name}.hi`, factor: 1 } };
  }

  /** An expression of the type `value`. */
  pack({ re, im }: Complex): string {
    return `(value)(${this.spell(re)}, ${this.spell(im)})`;
  }

  spell({ name, factor }: Term): string {
    if (factor === 0) return this.#literal(0);
    return isUnit(factor) ? `${factor < 0 ? '-' : ''}${name}` : `${this.#literal(factor)} * ${name}`;
  }

  /** A term times an expression of the type `real`. */
  weigh(term: Term, expression: string): Term {
    return term.factor === 0 ? term : this.term(`${term.name} * ${expression}`, term.factor);
  }

  add(a: Complex, b: Complex): Complex {
    return { re: this.#sum(a.re, b.re), im: this.#sum(a.im, b.im) };
  }

  subtract(a: Complex, b: Complex): Complex {
    return this.add(a, scaled(b, -1));
  }

  /** The product with a constant. */
  rotate(x: Complex, [cos, sin]: readonly [number, number]): Complex {
    return this.add(scaled(x, cos), scaled(timesI(x), sin));
  }

  multiply(a: Complex, b: Complex): Complex {
    return {
      re: this.#sumOfProducts([a.re, b.re], [times(a.im, -1), b.im]),
      im: this.#sumOfProducts([a.re, b.im], [a.im, b.re]),
    };
  }

  #literal(value: number): string {
    const text = `${Number.isInteger(value) ? value.toFixed(1) : value}${this.#suffix}`;
    if (this.lanes === 1) return text;
    if (value === 0) return `(lanes)(${text})`;
    // A CPU would load a literal for each use, and run out of registers.
    const key = this.#suffix ? Math.fround(value) : value;
    if (!this.#constants.has(key)) this.#constants.set(key, this.declare('lanes', text));
    return this.#constants.get(key)!;
  }

  #sum(a: Term, b: Term): Term {
    if (a.factor === 0 || b.factor === 0) return a.factor === 0 ? b : a;
    const [lead, other] = rankOf(a) >= rankOf(b) ? [a, b] : [b, a];
    const ratio = other.factor / lead.factor;
    const expression = isUnit(ratio)
      ? `${lead.name} ${ratio > 0 ? '+' : '-'} ${other.name}`
      : `mad(${this.#literal(ratio)}, ${other.name}, ${lead.name})`;
    return this.term(expression, lead.factor);
  }

  #sumOfProducts(...pairs: [Term, Term][]): Term {
    const [lead, other] = pairs
      .map(([a, b]) => ({
        name: `${a.name} * ${b.name}`,
        factor: a.factor * b.factor,
        names: [a.name, b.name],
      }))
      .filter(({ factor }) => factor !== 0)
      .sort((a, b) => rankOf(b) - rankOf(a));
    if (!lead) return NOTHING;
    if (!other) return this.term(lead.name, lead.factor);
    const rest = times(other, 1 / lead.factor);
    // A CPU pays for a negation, and a GPU fuses the difference by itself.
    if (rest.factor < 0) return this.term(`${lead.name} - ${this.spell(times(rest, -1))}`, lead.factor);
    return this.term(`mad(${lead.names.join(', ')}, ${this.spell(rest)})`, lead.factor);
  }
}
