/**
 * Chooses the cheapest form that computes each term exactly. Assumes kinds and ranges.
 *
 * A term has a home: the form that its own operation gives, and that others are converted from. An integer home says
 * nothing while the value is NaN or infinite, nor of the sign of a zero: the forms `finite` and `float` do. Some forms
 * can also be had straight from the same form of the inputs, so that a wide home is often never computed at all.
 */
import { between, exponentOf, fits, INT32, isFinite, magnitudeOf, UINT32 } from '../../ir/range.js';
import { isCarrier, isFraction, Kind, rootOf, sourcesOf, type Term } from './graph.js';

export type Home = 'truth' | 'word' | 'long' | 'float' | 'double';

export type Form =
  /** A `word` is the low 32 bits of an integer. */
  | Home
  | 'finite'
  /** As after `>>> 0`. */
  | 'wrapped'
  /** The nearest `uint`, which is enough to compare with another. */
  | 'capped'
  | 'negative'
  | 'magnitude'
  /** The magnitude of a truncated quotient. */
  | 'ratio'
  /** Whether `min` or `max` gives its first input. */
  | 'first'
  /** A pointer or a vector. */
  | 'raw';

// A bound of 2⁵³ may itself have been rounded.
const SAFE = between(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
const LONG = between(1024 - 2 ** 63, 2 ** 63 - 1024);

export const isIntegral = (term: Term): boolean => !isFraction(term) && term.range.fractionBits === 0;
export const isInt = (term: Term): boolean => isIntegral(term) && fits(term.range, INT32);
export const isUint = (term: Term): boolean => isIntegral(term) && fits(term.range, UINT32);
/** No arithmetic within this range rounds. */
export const isSafe = (term: Term): boolean => isIntegral(term) && fits(term.range, SAFE);
export const isLong = (term: Term): boolean => isIntegral(term) && fits(term.range, LONG);
/** An integer says all that there is to say of it. */
export const isPlain = (term: Term): boolean =>
  isIntegral(term) && isFinite(term.range) && !term.range.negativeZero;

/** Its low 32 bits tell its values apart, and so does a sign with 32 bits. */
export function isNarrow(term: Term): boolean {
  const { min, max } = term.range;
  return isIntegral(term) && max - min < 2 ** 32 && magnitudeOf(term.range) < 2 ** 32;
}

/** Whether it is a remainder that keeps some low bits and no more. */
export function isMask({ op, inputs: [a, b] }: Term): boolean {
  return (
    op === '%' && isIntegral(a!) && isIntegral(b!) && a!.range.min >= 0 && (exponentOf(b!.range) ?? 33) <= 32
  );
}

/**
 * JavaScript rounds a quotient to a double before it is made whole, unless it only shifts. That can reach a whole number
 * past 2⁵³, and a half past 2⁵².
 */
function isRoundedTwice(term: Term): boolean {
  if (term.op !== 'quotient' || exponentOf(term.inputs[1]!.range) !== undefined) return false;
  const isToNearest = term.rounding === 'round' || term.rounding === 'rint';
  return !term.inputs.every(isSafe) || (isToNearest && magnitudeOf(term.inputs[0]!.range) >= 2 ** 52);
}

const isUnbounded = ({ range }: Term): boolean => magnitudeOf(range) === Number.MAX_VALUE;
const isArithmetic = ({ op }: Term): boolean => op === '+' || op === '-' || op === '*';
/** Its value is that of an input, but for the sign. */
export const isChoice = (term: Term): boolean =>
  isCarrier(term) || ['min', 'max', 'negate', 'abs'].includes(term.op);

/** The largest set of terms of which `holds` is true, when it may count on the set for their inputs. */
function greatest(
  terms: readonly Term[],
  holds: (term: Term, set: ReadonlySet<Term>) => boolean,
): ReadonlySet<Term> {
  const set = new Set(terms);
  for (let size = -1; size !== set.size;) {
    size = set.size;
    for (const term of set) if (!holds(term, set)) set.delete(term);
  }
  return set;
}

/** An element is held as its whole array is. */
const subjectOf = (term: Term): Term => (term.op === 'element' ? term.inputs[0]! : term);

export class Representation {
  readonly #single: ReadonlySet<Term>;
  readonly #faithful: ReadonlySet<Term>;
  readonly #alwaysFinite: ReadonlySet<Term>;
  readonly #cappable: ReadonlySet<Term>;

  constructor(terms: readonly Term[]) {
    for (const term of terms) {
      const direct = (input: Term): Term => (input.op === 'alias' ? direct(input.inputs[0]!) : input);
      term.inputs = term.inputs.map(term.op === 'narrow' ? rootOf : direct);
    }
    this.#single = greatest(terms, (term, set) => {
      if (isFraction(term)) return term.kind === Kind.f32;
      if (term.op === 'constant') return Object.is(Math.fround(term.value), term.value);
      if (magnitudeOf(term.range) * 2 ** term.range.fractionBits <= 2 ** 24) return true;
      if (term.op === 'quotient')
        return set.has(term.inputs[0]!) && this.#hasExactReciprocal(term.inputs[1]!);
      return (
        (isChoice(term) || term.op === '%' || term.op === 'round') &&
        sourcesOf(term).every((each) => set.has(each))
      );
    });
    this.#faithful = greatest(terms, (term, set) => isSafe(term) || this.#keepsLowBits(term, set));
    this.#alwaysFinite = greatest(
      terms,
      (term, set) =>
        isFinite(term.range) ||
        ((this.wraps(term) || isMask(term)) && sourcesOf(term).every((each) => set.has(each))),
    );
    this.#cappable = greatest(terms, (term, set) => {
      if (!isIntegral(term) || !isFinite(term.range)) return false;
      if (isNarrow(term)) return true;
      const [a, b] = term.inputs as [Term, Term];
      const areCappable = sourcesOf(term).every((each) => set.has(each));
      if (term.op === '+') return areCappable && a.range.min >= 0 && b.range.min >= 0;
      if (term.op === '-') return isNarrow(a) && isUint(b);
      if (term.op === '*')
        return areCappable && (a.range.min >= 0 || b.range.min >= 0 || (isNarrow(a) && isNarrow(b)));
      return areCappable && ['phi', 'select', 'narrow', 'min', 'max'].includes(term.op);
    });
  }

  #hasExactReciprocal({ range }: Term): boolean {
    return (exponentOf(range) ?? Infinity) <= 64;
  }

  /** Whether wrapping arithmetic gives JavaScript's own low bits whenever the result is small. */
  #keepsLowBits(term: Term, faithful: ReadonlySet<Term>): boolean {
    if (!isIntegral(term) || isUnbounded(term)) return false;
    if (!this.#couldWrap(term)) return true;
    const sources = sourcesOf(term);
    if (term.op === '**' || term.op === 'collective') return sources.every(isSafe);
    if (!sources.every((each) => faithful.has(each))) return false;
    // Only a small difference of large numbers can come of operands that were rounded.
    const isUnrounded = (each: Term): boolean => isSafe(each) || this.#single.has(each);
    if (term.op === '+') return sources.every(isUnrounded) || sources.every(({ range }) => range.min >= 0);
    return term.op !== '-' || sources.every(isUnrounded);
  }

  #couldWrap(term: Term): boolean {
    const { inputs } = term;
    if (!isIntegral(term) || !sourcesOf(term).every(isIntegral)) return false;
    if (term.op === '**') return inputs.every(isPlain) && isUint(inputs[1]!);
    if (term.op === 'collective') return term.collective.combine === 'add' && isFinite(term.range);
    return isArithmetic(term) || (isChoice(term) && term.op !== 'abs');
  }

  /** Whether every value of it is an `f32`. */
  isSingle(term: Term): boolean {
    return this.#single.has(term);
  }

  /** Whether its `word` is JavaScript's own whenever its value is small. */
  isFaithful(term: Term): boolean {
    return this.#faithful.has(term);
  }

  isCappable(term: Term): boolean {
    return this.#cappable.has(term);
  }

  /** Whether its `word` always means something. A product that only overflows a double keeps its exact low bits. */
  isAlwaysFinite(term: Term): boolean {
    return this.#alwaysFinite.has(term);
  }

  /**
   * Whether its `word` is made from those of its inputs. Past 2⁵³ that keeps low bits which JavaScript drops, so only
   * a use that truncates may take it.
   */
  wraps(given: Term): boolean {
    const term = subjectOf(given);
    if (!this.#couldWrap(term)) return false;
    return isSafe(term)
      ? this.#keepsLowBits(term, this.#faithful)
      : !isLong(term) || !sourcesOf(term).some(isUnbounded);
  }

  /** Whether `float` arithmetic gives it, rounded at most once. */
  isFloatArithmetic(term: Term): boolean {
    return isArithmetic(term) && term.inputs.every((input) => this.isSingle(input));
  }

  homeOf(given: Term): Home {
    const term = subjectOf(given);
    if (term.kind === Kind.boolean) return 'truth';
    if (isFraction(term)) return term.kind === Kind.f32 ? 'float' : 'double';
    if (term.op === 'native' || isMask(term)) return 'word';
    const sources = sourcesOf(term);
    const isSingle = this.isSingle(term) && sources.every((each) => this.isSingle(each));
    const isDivided = term.op === '/' || term.op === 'quotient';
    const floating =
      isSingle && term.op !== '**' && (!isDivided || this.#hasExactReciprocal(sources[1]!))
        ? 'float'
        : 'double';
    if (!isIntegral(term) || !sources.every(isIntegral) || term.op === '/') return floating;
    if (term.op === '**')
      return !this.wraps(term) || !isSafe(term) ? floating : isNarrow(term) ? 'word' : 'long';
    if (term.op === 'collective') {
      if (!isFinite(term.range) || !isSafe(term)) return floating;
      return isInt(term) || isUint(term) ? 'word' : 'long';
    }
    if (isNarrow(term) && sources.every(isNarrow)) return 'word';
    if (floating === 'float') return floating;
    if (isNarrow(term) && this.wraps(term)) return 'word';
    return isLong(term) && sources.every(isLong) && !isRoundedTwice(term) ? 'long' : floating;
  }

  /** The C type of a form. */
  typeOf(term: Term, form: Form): string {
    switch (form) {
      case 'word':
        return isInt(term) ? 'int' : 'uint';
      case 'wrapped':
      case 'capped':
        return 'uint';
      case 'truth':
      case 'finite':
      case 'negative':
      case 'first':
        return 'bool';
      case 'magnitude':
        return isNarrow(term) ? 'uint' : 'ulong';
      case 'ratio':
        return term.inputs.every(isNarrow) ? 'uint' : 'ulong';
      case 'raw':
        return term.op === 'native' ? term.native.gives : 'void';
      default:
        return form;
    }
  }
}
