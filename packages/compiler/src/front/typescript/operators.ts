/** JavaScript's operators, as terms. Constants are worked out at once, since a minifier may have done the same. */
import { ANY, bitwise, INT32, UINT32, wrapped, type BitOperator, type Relation } from '../../ir/range.js';
import type { Span } from '../../ir/span.js';
import { fail } from '../c/errors.js';
import { isScale, type Flow } from './flow.js';
import { Kind, type Native, type Rounding, type Term } from './graph.js';
import { ROUNDINGS } from './ranges.js';

const FOLDS: Readonly<Record<string, (a: number, b: number) => number | boolean>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

/** The largest power that is worked out by multiplying, which keeps it within the bound of `pow`. */
const MAX_PRODUCT = 16;
/** How far into an expression a quotient is looked for. */
const MAX_REACH = 4;

type Constant = Term & { op: 'constant' };

const areConstants = (terms: readonly Term[]): terms is Constant[] =>
  terms.every(({ op }) => op === 'constant');

/** `compute` of constants, if all of `terms` are. What comes of whole numbers alone stays exact. */
export function folded(
  flow: Flow,
  terms: readonly Term[],
  compute: (...values: number[]) => number | boolean,
): Term | undefined {
  if (!areConstants(terms)) return undefined;
  const isExact = terms.every(({ given }) => given <= Kind.quotient);
  return flow.constant(compute(...terms.map(({ value }) => value)), isExact ? Kind.quotient : flow.real);
}

/** A term as `top / scale`, for a power of two. Scaling by that changes no rounding, so the two are equal. */
interface Scaled {
  readonly top: () => Term;
  readonly scale: number;
}

function scaled(flow: Flow, term: Term, reach = MAX_REACH): Scaled {
  const { op, span } = term;
  const plain = { top: () => term, scale: 1 };
  if (term.op === 'constant' && term.given === Kind.quotient) {
    const scale = [2, 4, 8, 16, 256, ...(isScale(term.value) ? [1 / term.value] : [])].find((each) =>
      Number.isInteger(term.value * each),
    );
    return scale ? { top: () => flow.constant(term.value * scale), scale } : plain;
  }
  if (reach === 0 || (op !== '+' && op !== '-' && op !== '*' && op !== '/')) return plain;
  const [a, b] = term.inputs.map((input) => scaled(flow, input, reach - 1)) as [Scaled, Scaled];
  if (op === '/') {
    const divisor = term.inputs[1]!;
    const isPower = divisor.op === 'constant' && /^10{0,64}$/.test(divisor.value.toString(2));
    return isPower ? { top: a.top, scale: a.scale * divisor.value } : plain;
  }
  const scale = op === '*' ? a.scale * b.scale : Math.max(a.scale, b.scale);
  const side = (each: Scaled): Term => (op === '*' ? each.top() : rescaled(flow, each, scale, span));
  return scale === 1 ? plain : { top: () => binary(flow, op, side(a), side(b), span), scale };
}

function rescaled(flow: Flow, { top, scale }: Scaled, to: number, span: Span): Term {
  return to === scale ? top() : binary(flow, '*', top(), flow.constant(to / scale), span);
}

/** `general`, or if `term` turns out to be one quotient of whole numbers, that quotient rounded in integers. */
function viaIntegers(flow: Flow, term: Term, rounding: Rounding, general: Term, also: Term[] = []): Term {
  const { top, scale } = scaled(flow, term);
  if (scale === 1 && term.op !== '/') return general;
  const sides = scale > 1 ? [top(), flow.constant(scale)] : [...term.inputs];
  const quotient = flow.make({ op: 'quotient', rounding }, sides, term.span);
  return flow.make({ op: 'either', wholes: [...sides, ...also] }, [general, quotient], term.span);
}

export function round(flow: Flow, rounding: Rounding, term: Term, span: Span): Term {
  return (
    folded(flow, [term], ROUNDINGS[rounding]) ??
    viaIntegers(flow, term, rounding, flow.make({ op: 'round', rounding }, [term], span))
  );
}

/** `term`, for a use that drops what is after the point. */
export function truncated(flow: Flow, term: Term, reach = MAX_REACH): Term {
  if (term.op === 'constant') return flow.constant(Math.trunc(term.value));
  if (term.op !== 'select' || reach === 0) return viaIntegers(flow, term, 'trunc', term);
  const choices = term.inputs.slice(0, 2).map((choice) => truncated(flow, choice, reach - 1));
  if (choices.every((choice, index) => choice === term.inputs[index])) return term;
  return flow.make({ op: 'select' }, [...choices, term.inputs[2]!], term.span);
}

/** As `| 0` or `>>> 0`. */
export function wrap(flow: Flow, type: 'int' | 'uint', term: Term, span: Span): Term {
  const range: Native['range'] = (operand) => wrapped(operand, type === 'int' ? INT32 : UINT32);
  return (
    folded(flow, [term], (value) => (type === 'int' ? value | 0 : value >>> 0)) ??
    flow.native({ code: '$0', takes: [type], gives: 'word', range }, [truncated(flow, term)], span)
  );
}

/** As `Math.fround`, or as a double. */
export function toFloat(flow: Flow, type: 'float' | 'double' | 'fraction', term: Term, span: Span): Term {
  return flow.native({ code: '$0', takes: [type], gives: type, range: () => ANY }, [term], span);
}

/** A built-in function of fractions. */
export function builtin(flow: Flow, code: string, operands: readonly Term[], span: Span): Term {
  const takes = operands.map(() => 'fraction' as const);
  const call = code.includes('$') ? code : `${code}(${operands.map((_, index) => `$${index}`).join(', ')})`;
  return flow.native({ code: call, takes, gives: 'fraction', order: 'costly' }, [...operands], span);
}

export function extreme(flow: Flow, op: 'min' | 'max', a: Term, b: Term, span: Span): Term {
  return folded(flow, [a, b], (x, y) => Math[op](x, y)) ?? flow.make({ op }, [a, b], span);
}

export function truthOf(flow: Flow, term: Term, span: Span): Term {
  if (flow.isBoolean(term)) return term;
  return folded(flow, [term], Boolean) ?? flow.make({ op: 'truth' }, [term], span);
}

function compare(flow: Flow, relation: Relation, a: Term, b: Term, span: Span): Term {
  const make = (left: Term, right: Term): Term => flow.make({ op: 'compare', relation }, [left, right], span);
  if (relation === '==' || relation === '!=') {
    const sides = [scaled(flow, a), scaled(flow, b)];
    const scale = Math.max(sides[0]!.scale, sides[1]!.scale);
    if (scale === 1) return make(a, b);
    const wholes = sides.map((side) => rescaled(flow, side, scale, span));
    const [left, right] = [a, b].map((side, at) =>
      flow.make({ op: 'either', wholes }, [side, wholes[at]!], span),
    );
    return make(left!, right!);
  }
  // A whole number is below a quotient if it is below its ceiling, which bounds a loop to `n / 2` exactly.
  const roundsUp = relation === '<' || relation === '>=';
  const right = viaIntegers(flow, b, roundsUp ? 'ceil' : 'floor', b, [a]);
  return make(right === b ? viaIntegers(flow, a, roundsUp ? 'floor' : 'ceil', a, [b]) : a, right);
}

function power(flow: Flow, base: Term, exponent: Term, span: Span): Term {
  const count = exponent.op === 'constant' ? exponent.value : 0;
  if (!Number.isInteger(count) || count < 2 || count > MAX_PRODUCT)
    return flow.make({ op: '**' }, [base, exponent], span);
  const half = count < 4 ? base : power(flow, base, flow.constant(count >> 1), span);
  const square = binary(flow, '*', half, half, span);
  return count % 2 ? binary(flow, '*', square, base, span) : square;
}

function onBits(flow: Flow, operator: BitOperator, a: Term, b: Term, span: Span): Term {
  const type = operator === '>>>' ? 'uint' : 'int';
  if (operator !== '&' && b.op === 'constant' && b.value === 0) return wrap(flow, type, a, span);
  const use = operator === '<<' ? 'uint' : type;
  const native: Native = {
    code: `$0 ${operator.slice(0, 2)} $1`,
    takes: [use, use],
    gives: 'word',
    range: (left, right) => bitwise(operator, left, right),
  };
  return flow.native(native, [truncated(flow, a), truncated(flow, b)], span);
}

export function binary(flow: Flow, given: string, a: Term, b: Term, span: Span): Term {
  const operator = given.replace(/^([=!]=)=$/, '$1');
  const fold = FOLDS[operator] ?? fail(`the operator '${given}' is not available in kernels`, span);
  if (operator !== given) flow.strictEqualities.push({ sides: [a, b], span });
  const known = folded(flow, [a, b], fold);
  if (known) return known;
  switch (operator) {
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      return flow.make({ op: operator }, [a, b], span);
    case '**':
      return power(flow, a, b, span);
    case '<':
    case '<=':
    case '>':
    case '>=':
    case '==':
    case '!=':
      return compare(flow, operator, a, b, span);
    default:
      return onBits(flow, operator as BitOperator, a, b, span);
  }
}

export function unary(flow: Flow, operator: string, term: Term, span: Span): Term {
  if (operator === '!') return flow.not(truthOf(flow, term, span), span);
  if (operator === '~') return binary(flow, '^', term, flow.constant(-1), span);
  if (operator === '+') return flow.isBoolean(term) ? wrap(flow, 'int', term, span) : term;
  if (operator !== '-') fail(`the operator '${operator}' is not available in kernels`, span);
  return folded(flow, [term], (value) => -value) ?? flow.make({ op: 'negate' }, [term], span);
}
