/**
 * The domain of range analysis: sets of numbers, as an interval and the special values beside it. Each operation
 * gives a set that holds every result of the same operation on doubles. Rounding is monotonic, so bounds that are
 * themselves computed in doubles are sound, and on integers up to 2⁵³ they are those of exact arithmetic.
 */

export interface Range {
  /** Of the finite values. There are none if `min > max`. */
  readonly min: number;
  readonly max: number;
  /** The most binary digits that a value has after the point: 0 for integers. */
  readonly fractionBits: number;
  /** Whether the zero in the interval may be negative. */
  readonly negativeZero: boolean;
  readonly nan: boolean;
  readonly minusInfinity: boolean;
  readonly plusInfinity: boolean;
}

const MAX = Number.MAX_VALUE;
const FLAGS = ['negativeZero', 'nan', 'minusInfinity', 'plusInfinity'] as const;
/** Where a bound that keeps growing stops next: the ends of the types that might hold it. */
const THRESHOLDS = [0, 255, 65535, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 53, MAX];

/** The integers from `min` to `max`, with `more`. A bound that has overflowed adds that infinity. */
export function between(min: number, max: number, more: Partial<Range> = {}): Range {
  const isEmpty = !(min <= max);
  const finite = (bound: number): number => Math.max(-MAX, Math.min(bound, MAX)) + 0;
  return {
    min: isEmpty ? Infinity : finite(min),
    max: isEmpty ? -Infinity : finite(max),
    fractionBits: more.fractionBits ?? 0,
    negativeZero: Boolean(more.negativeZero) && min <= 0 && max >= 0,
    nan: Boolean(more.nan),
    minusInfinity: Boolean(more.minusInfinity) || (!isEmpty && min === -Infinity),
    plusInfinity: Boolean(more.plusInfinity) || (!isEmpty && max === Infinity),
  };
}

export const EMPTY = between(1, 0);
export const ANY = between(-Infinity, Infinity, { fractionBits: Infinity, negativeZero: true, nan: true });
export const INT32 = between(-(2 ** 31), 2 ** 31 - 1);
export const UINT32 = between(0, 2 ** 32 - 1);

export function exactly(value: number): Range {
  if (!Number.isFinite(value))
    return between(1, 0, { nan: Number.isNaN(value), minusInfinity: value < 0, plusInfinity: value > 0 });
  let fractionBits = 0;
  for (let scaled = value; !Number.isInteger(scaled); scaled *= 2) fractionBits++;
  return between(value, value, { fractionBits, negativeZero: Object.is(value, -0) });
}

export const magnitudeOf = ({ min, max }: Range): number => Math.max(0, -min, max);
export const hasZero = ({ min, max }: Range): boolean => min <= 0 && max >= 0;
export const hasInfinity = (range: Range): boolean => range.minusInfinity || range.plusInfinity;
export const isFinite = (range: Range): boolean => !range.nan && !hasInfinity(range);
const hasSign = (range: Range): boolean => range.min < 0 || range.negativeZero || range.minusInfinity;
const lowest = (range: Range): number => (range.minusInfinity ? -Infinity : range.min);
const highest = (range: Range): number => (range.plusInfinity ? Infinity : range.max);

/** Whether the finite values of `inner` lie in the interval of `outer`, and are no finer. */
export function fits(inner: Range, outer: Range): boolean {
  return inner.min >= outer.min && inner.max <= outer.max && inner.fractionBits <= outer.fractionBits;
}

export function includes(outer: Range, inner: Range): boolean {
  return fits(inner, outer) && FLAGS.every((flag) => outer[flag] || !inner[flag]);
}

export function union(a: Range, b: Range): Range {
  return between(Math.min(a.min, b.min), Math.max(a.max, b.max), {
    fractionBits: Math.max(a.fractionBits, b.fractionBits),
    negativeZero: a.negativeZero || b.negativeZero,
    nan: a.nan || b.nan,
    minusInfinity: a.minusInfinity || b.minusInfinity,
    plusInfinity: a.plusInfinity || b.plusInfinity,
  });
}

export function intersection(a: Range, b: Range): Range {
  const fractionBits = Math.min(a.fractionBits, b.fractionBits);
  const [min, max] = [Math.max(a.min, b.min), Math.min(a.max, b.max)];
  return between(fractionBits ? min : Math.ceil(min), fractionBits ? max : Math.floor(max), {
    fractionBits,
    negativeZero: a.negativeZero && b.negativeZero,
    nan: a.nan && b.nan,
    minusInfinity: a.minusInfinity && b.minusInfinity,
    plusInfinity: a.plusInfinity && b.plusInfinity,
  });
}

/** Holds both, and can grow only a few times, so that the analysis of a loop ends. */
export function widen(old: Range, next: Range): Range {
  const both = union(old, next);
  const beyond = (bound: number): number => THRESHOLDS.find((threshold) => threshold >= bound)!;
  return between(
    both.min < old.min ? -beyond(-both.min) : both.min,
    both.max > old.max ? beyond(both.max) : both.max,
    {
      ...both,
      fractionBits: both.fractionBits > old.fractionBits ? Infinity : old.fractionBits,
    },
  );
}

export function negate(a: Range): Range {
  const { minusInfinity: plusInfinity, plusInfinity: minusInfinity } = a;
  return between(-a.max, -a.min, { ...a, negativeZero: true, minusInfinity, plusInfinity });
}

export function abs(a: Range): Range {
  const more = { fractionBits: a.fractionBits, nan: a.nan, plusInfinity: hasInfinity(a) };
  return between(Math.max(0, a.min, -a.max), Math.max(-a.min, a.max), more);
}

export function add(a: Range, b: Range): Range {
  return between(a.min + b.min, a.max + b.max, {
    ...union(a, b),
    negativeZero: a.negativeZero && b.negativeZero,
    nan: a.nan || b.nan || (a.plusInfinity && b.minusInfinity) || (a.minusInfinity && b.plusInfinity),
  });
}

export const subtract = (a: Range, b: Range): Range => add(a, negate(b));

function corners(a: Range, b: Range, apply: (x: number, y: number) => number, more?: Partial<Range>): Range {
  if (a.min > a.max || b.min > b.max) return between(1, 0, more);
  const results = [apply(a.min, b.min), apply(a.min, b.max), apply(a.max, b.min), apply(a.max, b.max)];
  return between(Math.min(...results), Math.max(...results), more);
}

export function multiply(a: Range, b: Range): Range {
  const isInfinite = hasInfinity(a) || hasInfinity(b);
  const isSigned = hasSign(a) || hasSign(b);
  const fractionBits = a.fractionBits + b.fractionBits;
  return corners(a, b, (x, y) => x * y, {
    fractionBits,
    negativeZero:
      a.negativeZero ||
      b.negativeZero ||
      (hasZero(a) && b.min < 0) ||
      (hasZero(b) && a.min < 0) ||
      (isSigned && fractionBits > 0),
    nan: a.nan || b.nan || (hasInfinity(a) && hasZero(b)) || (hasInfinity(b) && hasZero(a)),
    minusInfinity: isInfinite && isSigned,
    plusInfinity: isInfinite,
  });
}

export const square = (a: Range): Range => multiply(abs(a), abs(a));

/** The exponent, if the only value is a power of two from 1 up. */
export function exponentOf(range: Range): number | undefined {
  const exponent = Math.round(Math.log2(range.min));
  return isFinite(range) && exponent >= 0 && range.min === range.max && range.max === 2 ** exponent
    ? exponent
    : undefined;
}

export function divide(a: Range, b: Range): Range {
  if (b.fractionBits > 0) return ANY;
  const isSigned = hasSign(a) || hasSign(b);
  const isInfinite = hasInfinity(a) || hasZero(b);
  const quotients = [between(b.min, Math.min(b.max, -1)), between(Math.max(b.min, 1), b.max)]
    .map((divisors) => corners(a, divisors, (x, y) => x / y))
    .reduce(union, hasInfinity(b) ? exactly(0) : EMPTY);
  return between(quotients.min, quotients.max, {
    fractionBits: a.fractionBits + (exponentOf(b) ?? Infinity),
    negativeZero: isSigned,
    nan: a.nan || b.nan || (hasZero(a) && hasZero(b)) || (hasInfinity(a) && hasInfinity(b)),
    minusInfinity: isInfinite && isSigned,
    plusInfinity: isInfinite,
  });
}

/** With the sign of the dividend. */
export function remainder(a: Range, b: Range): Range {
  const fractionBits = Math.max(a.fractionBits, b.fractionBits);
  const most = hasInfinity(b) ? MAX : Math.max(0, magnitudeOf(b) - (fractionBits ? 0 : 1));
  return between(Math.max(Math.min(a.min, 0), -most), Math.min(Math.max(a.max, 0), most), {
    fractionBits,
    negativeZero: a.min < 0 || a.negativeZero,
    nan: !isFinite(a) || b.nan || hasZero(b),
  });
}

export function power(base: Range, exponent: Range): Range {
  const isPlain = [base, exponent].every((range) => isFinite(range) && range.fractionBits === 0);
  if (!isPlain || base.negativeZero || (exponent.min < 0 && base.min < 1)) return ANY;
  const reach = Math.max(1, magnitudeOf(base)) ** Math.max(0, exponent.max);
  // Powers are not correctly rounded.
  const most = reach > 2 ** 53 ? reach * (1 + 2 ** -40) : reach;
  if (exponent.min < 0) return between(0, most, { fractionBits: Infinity });
  return between(base.min < 0 ? -most : Math.min(base.min, 1), most);
}

export function minimum(a: Range, b: Range): Range {
  const both = union(a, b);
  const most = Math.min(both.max, highest(a), highest(b));
  return between(both.min, most, { ...both, plusInfinity: a.plusInfinity && b.plusInfinity });
}

export function maximum(a: Range, b: Range): Range {
  const both = union(a, b);
  return between(Math.max(both.min, lowest(a), lowest(b)), both.max, {
    ...both,
    negativeZero: (a.negativeZero && hasSign(b)) || (b.negativeZero && hasSign(a)),
    minusInfinity: a.minusInfinity && b.minusInfinity,
  });
}

/** `round` is any monotonic way to make an integer. */
export function rounded(a: Range, round: (value: number) => number): Range {
  return between(round(a.min), round(a.max), { ...a, fractionBits: 0, negativeZero: hasSign(a) });
}

/** Truncated and wrapped into `type`, with zero for what is not finite. */
export function wrapped(a: Range, type: Range): Range {
  const whole = union(between(Math.trunc(a.min), Math.trunc(a.max)), isFinite(a) ? EMPTY : exactly(0));
  return fits(whole, type) ? whole : type;
}

export type BitOperator = '&' | '|' | '^' | '<<' | '>>' | '>>>';

/** On 32 bits, with the shift count modulo 32. */
export function bitwise(operator: BitOperator, left: Range, right: Range): Range {
  const [a, b] = [wrapped(left, operator === '>>>' ? UINT32 : INT32), wrapped(right, INT32)];
  if (a.min > a.max || b.min > b.max) return EMPTY;
  const counts = fits(b, between(0, 31)) ? b : between(0, 31);
  if (operator === '<<')
    return wrapped(
      corners(a, counts, (x, count) => x * 2 ** count),
      INT32,
    );
  if (operator.startsWith('>')) return corners(a, counts, (x, count) => Math.floor(x / 2 ** count));
  if (operator === '&' && (a.min >= 0 || b.min >= 0))
    return between(0, Math.min(...[a, b].map(({ min, max }) => (min >= 0 ? max : Infinity))));
  if (operator !== '&' && b.min === 0 && b.max === 0) return a;
  const reach = 2 ** (32 - Math.clz32(Math.max(a.max, b.max, ~a.min, ~b.min)));
  if (a.min < 0 || b.min < 0) return between(-reach, reach - 1);
  return between(operator === '|' ? Math.max(a.min, b.min) : 0, reach - 1);
}

export type Relation = '<' | '<=' | '>' | '>=' | '==' | '!=';

const OPPOSITE = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '==': '!=', '!=': '==' } as const;

/** What is left of `a` where `a relation bound` has given `outcome`. */
export function narrowed(a: Range, relation: Relation, bound: Range, outcome: boolean): Range {
  const holds = outcome ? relation : OPPOSITE[relation];
  const mayBeUnordered = outcome === (relation === '!=');
  if (mayBeUnordered && bound.nan) return a;
  const nan = mayBeUnordered && a.nan;
  const step = holds.length === 1 && a.fractionBits + bound.fractionBits === 0 ? 1 : 0;
  const keep = (min: number, max: number, more?: Partial<Range>): Range =>
    intersection(a, between(min, max, { fractionBits: Infinity, negativeZero: true, nan, ...more }));
  switch (holds) {
    case '<':
    case '<=':
      return keep(-Infinity, highest(bound) - step, { minusInfinity: true });
    case '>':
    case '>=':
      return keep(lowest(bound) + step, Infinity, { plusInfinity: true });
    case '==':
      return keep(bound.min, bound.max, { ...bound, negativeZero: true, nan });
    case '!=': {
      if (!isFinite(bound) || bound.min !== bound.max || a.fractionBits > 0) return a;
      return between(a.min + Number(a.min === bound.min), a.max - Number(a.max === bound.max), a);
    }
  }
}
