/** The code for each form of a term: from its own operation where that is cheapest, and otherwise from its home. */
import { exponentOf, hasInfinity, isFinite } from '../../ir/range.js';
import { comparisonCode } from './comparisons.js';
import { floatingCode, specialCode } from './floats.js';
import { isCarrier, isFraction, Kind, sourcesOf, type Term } from './graph.js';
import { all, cappedCode, finiteCode, integerCode, ratioCode, signCode } from './integers.js';
import type { Lowering } from './lowering.js';
import { collectiveCode, nativeCode, printCode } from './natives.js';
import {
  isChoice,
  isInt,
  isIntegral,
  isNarrow,
  isPlain,
  isUint,
  type Form,
  type Home,
} from './representation.js';

export function floatLiteral(value: number, type: string): string {
  const rounded = type === 'float' ? Math.fround(value) : value;
  const sign = rounded < 0 || Object.is(rounded, -0) ? '-' : '';
  if (Number.isFinite(rounded))
    return `(${sign}${Math.abs(rounded).toExponential()}${type === 'float' ? 'f' : ''})`;
  return `(${sign}(${type})as_float(${Number.isNaN(rounded) ? '0x7fc00000u' : '0x7f800000u'}))`;
}

export function literalOf(value: number, form: Form, type: string): string {
  if (form === 'float' || form === 'double') return floatLiteral(value, form);
  if (type === 'bool')
    return String(
      Number(form === 'finite' ? Number.isFinite(value) : form === 'negative' ? value < 0 : Boolean(value)),
    );
  const finite = Number.isFinite(value) ? Math.trunc(value) : 0;
  const whole =
    form === 'capped'
      ? Math.max(0, Math.min(finite, 2 ** 32 - 1))
      : form === 'magnitude'
        ? Math.abs(finite)
        : finite;
  if (type === 'uint') return `${whole >>> 0}u`;
  if (type === 'int') return whole < 0 ? `((int)${whole >>> 0}u)` : `${whole + 0}`;
  return `((${type})${BigInt.asUintN(64, BigInt(whole))}UL)`;
}

const isFloating = (home: Home): home is 'float' | 'double' => home === 'float' || home === 'double';

/** What the term's own operation gives. */
function own(to: Lowering, term: Term, form: Home): string {
  if (isCarrier(term)) return to.carried(term, form);
  if (term.op === 'native') return nativeCode(to, term);
  if (term.op === 'collective') return collectiveCode(to, term, form);
  return isFloating(form) ? floatingCode(to, term, form) : integerCode(to, term, form as 'word' | 'long');
}

function truthCode(to: Lowering, term: Term): string {
  const [a, b, c] = term.inputs as [Term, Term, Term];
  if (term.op === 'compare') return comparisonCode(to, term.relation, a, b, term.real);
  if (term.op === 'not') return `!${to.get(a, 'truth')}`;
  if (term.op === 'truth') return to.get(a, 'truth');
  const home = to.facts.homeOf(term);
  if (term.op === 'select' && home === 'truth') {
    // These are `&&` and `||`, in the shape that later passes know.
    if (b.op === 'constant' && !b.value) return `${to.get(c, 'truth')} & ${to.get(a, 'truth')}`;
    if (a.op === 'constant' && a.value) return `${to.get(c, 'truth')} | ${to.get(b, 'truth')}`;
  }
  if (home === 'truth') return own(to, term, home);
  // NaN is false too.
  if (isFloating(home)) return `fabs(${to.get(term, home)}) > 0`;
  const isNotZero = `(${to.get(term, home)} != 0)`;
  if (!hasInfinity(term.range)) return all([to.get(term, 'finite'), isNotZero]);
  return `${to.get(term, 'finite')} ? ${isNotZero} : !isnan(${to.get(term, 'float')})`;
}

/** The low 32 bits of a float's whole part. */
function lowBits(to: Lowering, term: Term, home: 'float' | 'double'): string {
  const { min, max } = term.range;
  return min >= -(2 ** 31) && max < 2 ** 31
    ? `(int)${to.get(term, home)}`
    : `wl_wrap_${home}(${to.get(term, home)})`;
}

/** Whether its `word` is had without its home, if that is a float. */
function hasOwnWord(to: Lowering, term: Term): boolean {
  const home = to.facts.homeOf(term);
  if (home === 'word' || (home === 'float' && isInt(term))) return home === 'word';
  const isDivided = (term.op === '%' || term.op === 'quotient' || term.op === 'abs') && home === 'long';
  return to.facts.wraps(term) || (isDivided && term.inputs.every(isNarrow));
}

function wordCode(to: Lowering, term: Term): string {
  const home = to.facts.homeOf(term);
  if (home !== 'truth' && hasOwnWord(to, term)) return own(to, term, 'word');
  return isFloating(home) ? lowBits(to, term, home) : to.get(term, home);
}

function wrappedCode(to: Lowering, term: Term): string {
  const home = to.facts.homeOf(term);
  // Minifiers merge the stores of two branches into one, so neither may be rounded for the other's sake.
  const isMixed = (choice: Term, reach: number): boolean =>
    reach > 0 &&
    (choice.op === 'select' || choice.op === 'narrow' || (choice.op === 'phi' && !choice.loop)) &&
    sourcesOf(choice).some((source) =>
      isFraction(source) ? isMixed(source, reach - 1) : !to.facts.isSingle(source),
    );
  if (isFraction(term) && isMixed(term, 4)) return to.carried(term, 'wrapped');
  if (isFloating(home) && (home === 'float' || !hasOwnWord(to, term)))
    return isFinite(term.range) ? lowBits(to, term, home) : `wl_wrap_${home}(${to.get(term, home)})`;
  const finite = to.get(term, 'finite');
  return finite === '1' ? to.get(term, 'word') : `${finite} ? ${to.as('uint', term)} : 0u`;
}

function longCode(to: Lowering, term: Term): string {
  const home = to.facts.homeOf(term);
  if (home === 'long') return own(to, term, home);
  if (home !== 'word' || isInt(term) || isUint(term)) return to.get(term, home);
  return `${to.get(term, 'negative')} ? -${to.as('long', term, 'magnitude')} : ${to.as('long', term)}`;
}

/** A term with an integer home, as a float. */
function convertedCode(to: Lowering, term: Term, home: 'word' | 'long', type: 'float' | 'double'): string {
  const isBiased = home === 'word' && !isInt(term) && !isUint(term);
  const size = (): string => to.as(type, term, 'magnitude');
  const value = isBiased ? `(${to.get(term, 'negative')} ? -${size()} : ${size()})` : to.as(type, term, home);
  const { range } = term;
  if (isPlain(term)) return value;
  const finite = to.get(term, 'finite');
  if (!hasInfinity(range) && !range.negativeZero) return `${finite} ? ${value} : ${floatLiteral(NaN, type)}`;
  const isOrdinary = all([finite, range.negativeZero ? `(${to.get(term, home)} != 0)` : '1']);
  return `${isOrdinary} ? ${value} : (${type === 'float' ? specialCode(to, term) : to.as(type, term, 'float')})`;
}

/** How a `float` is had from the inputs of a term whose home is something else, if it is. */
export function floatShortcut(to: Lowering, term: Term): 'own' | 'power' | 'product' | undefined {
  const home = to.facts.homeOf(term);
  const [a, b] = term.inputs as [Term, Term];
  if (isFraction(term) || home === 'truth' || (home === 'word' && isPlain(term))) return undefined;
  if (to.facts.isFloatArithmetic(term)) return 'own';
  if (term.op === '**' && exponentOf(a.range) === 1 && isInt(b) && isFinite(b.range)) return 'power';
  if (term.op === '*' && home === 'double' && term.inputs.every((each) => isUint(each) && isPlain(each)))
    return 'product';
  // A second copy of what is kept for long would cost more than converting it.
  const isKept = term.op === 'element' || (term.op === 'phi' && term.loop);
  return isChoice(term) && (home === 'double' ? !isKept : !isPlain(term)) ? 'own' : undefined;
}

function floatCode(to: Lowering, term: Term): string {
  const home = to.facts.homeOf(term);
  const [a, b] = term.inputs as [Term, Term];
  switch (home === 'float' ? 'own' : floatShortcut(to, term)) {
    case 'own':
      return own(to, term, 'float');
    case 'power':
      return `ldexp(1.0f, ${to.get(b, 'word')})`;
    case 'product':
      to.noteSlow('long');
      return `wl_round_ulong((ulong)${to.as('uint', a)} * ${to.as('uint', b)})`;
    case undefined:
      return home === 'word' || home === 'long' ? convertedCode(to, term, home, 'float') : to.get(term, home);
  }
}

function doubleCode(to: Lowering, term: Term): string {
  const home = to.facts.homeOf(term);
  if (home === 'double') return own(to, term, home);
  return home === 'word' || home === 'long' ? convertedCode(to, term, home, 'double') : to.get(term, home);
}

/** The code may have another C type than the form, and is then converted. */
export function formOf(to: Lowering, term: Term, form: Form): string {
  const [a, b] = term.inputs as [Term, Term];
  switch (form) {
    case 'truth':
      return truthCode(to, term);
    case 'word':
      return wordCode(to, term);
    case 'wrapped':
      return wrappedCode(to, term);
    case 'long':
      return longCode(to, term);
    case 'float':
      return floatCode(to, term);
    case 'double':
      return doubleCode(to, term);
    case 'finite': {
      const home = to.facts.homeOf(term);
      const isOfFloat =
        home === 'float' || (home === 'double' && !(isIntegral(term) && to.facts.wraps(term)));
      return isOfFloat ? `isfinite(${to.get(term, home)})` : finiteCode(to, term);
    }
    case 'capped':
      return cappedCode(to, term);
    case 'negative':
    case 'magnitude':
      return signCode(to, term, form);
    case 'ratio':
      return ratioCode(to, term);
    case 'first': {
      const isFirst = `(${comparisonCode(to, term.op === 'min' ? '<=' : '>=', a, b, Kind.f32)})`;
      return a.range.nan && !to.facts.isAlwaysFinite(a)
        ? `${isFirst} | (isnan(${to.get(a, 'float')}) != 0)`
        : isFirst;
    }
    case 'raw':
      return term.op === 'print' ? printCode(to, term) : nativeCode(to, term as Term & { op: 'native' });
  }
}
