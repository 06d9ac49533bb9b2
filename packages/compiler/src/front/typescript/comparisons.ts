/** Comparisons, in the narrowest type that tells the two sides apart. */
import { hasInfinity, isFinite, UINT32, type Relation } from '../../ir/range.js';
import { floatShortcut } from './forms.js';
import { isFraction, Kind, sourcesOf, type Term } from './graph.js';
import { all } from './integers.js';
import type { Lowering } from './lowering.js';
import { isInt, isIntegral, isLong, isNarrow, isUint } from './representation.js';

/** Whether the relation is the same between the nearest `uint` of each side. */
function survivesCapping(to: Lowering, relation: Relation, a: Term, b: Term): boolean {
  if (!to.facts.isCappable(a) || !to.facts.isCappable(b)) return false;
  const isBelow = ({ range: lesser }: Term, { range: greater }: Term): boolean =>
    (lesser.min >= 0 || greater.min > 0) && (lesser.max < UINT32.max || greater.max <= UINT32.max);
  if (relation === '<' || relation === '>=') return isBelow(a, b);
  return isBelow(b, a) && (relation === '>' || relation === '<=' || isBelow(a, b));
}

/** Of finite values, if integers hold both. */
function inIntegers(to: Lowering, relation: Relation, a: Term, b: Term): string | undefined {
  const both = (code: (side: Term) => string): string => `(${code(a)} ${relation} ${code(b)})`;
  const words = (): string => both((side) => to.as('uint', side));
  if (isInt(a) && isInt(b)) return both((side) => to.get(side, 'word'));
  if (isUint(a) && isUint(b)) return words();
  const areNarrow = isNarrow(a) && isNarrow(b);
  const least = Math.min(a.range.min, b.range.min);
  const isOneSpan = areNarrow && Math.max(a.range.max, b.range.max) - least < 2 ** 32;
  if (isOneSpan) return both((side) => `${to.as('uint', side)} + ${-least >>> 0}u`);
  if (survivesCapping(to, relation, a, b)) return both((side) => to.get(side, 'capped'));
  if (!areNarrow) return isLong(a) && isLong(b) ? both((side) => to.get(side, 'long')) : undefined;
  const [left, right] = [a, b].map((side) => (side.range.min < 0 ? to.get(side, 'negative') : '0'));
  return `(${left} != ${right} ? (int)${right} ${relation} (int)${left} : ${words()})`;
}

/** Whether its `float` needs no double. */
function hasCheapFloat(to: Lowering, term: Term, reach = 4): boolean {
  if (to.facts.homeOf(term) !== 'double') return true;
  const shortcut = floatShortcut(to, term);
  if (shortcut !== 'own') return shortcut !== undefined;
  return reach > 0 && sourcesOf(term).every((source) => hasCheapFloat(to, source, reach - 1));
}

/** `real` is what fractions are where the comparison stands. */
export function comparisonCode(to: Lowering, relation: Relation, a: Term, b: Term, real: Kind): string {
  const { facts } = to;
  const sides = [a, b];
  const asFloats = (type: 'float' | 'double', test = relation): string =>
    `(${to.get(a, type)} ${test} ${to.get(b, type)})`;
  if (sides.some(isFraction))
    return asFloats(Math.max(a.kind, b.kind, real) === Kind.f64 ? 'double' : 'float');
  const areSingle = sides.every((side) => facts.isSingle(side));
  if (areSingle && sides.some((side) => facts.homeOf(side) === 'float')) return asFloats('float');

  const exact = sides.every(isIntegral) ? inIntegers(to, relation, a, b) : undefined;
  if (exact) {
    if (sides.every(({ range }) => isFinite(range))) return exact;
    const finite = all(sides.map((side) => to.get(side, 'finite')));
    if (sides.some(({ range }) => hasInfinity(range))) return `${finite} ? ${exact} : ${asFloats('float')}`;
    return relation === '!=' ? `!${finite} | ${exact}` : `${finite} & ${exact}`;
  }
  if (areSingle) return asFloats('float');
  // Rounding keeps the order. Where it makes two numbers equal they are close, and their low bits decide.
  const isSettledByBits = (side: Term): boolean => facts.isFaithful(side) && hasCheapFloat(to, side);
  if (!sides.some((side) => isNarrow(side) && !hasInfinity(side.range)) || !sides.every(isSettledByBits))
    return asFloats('double');
  return `${asFloats('float', '==')} ? (int)(${to.as('uint', a)} - ${to.as('uint', b)}) ${relation} 0 : ${asFloats('float')}`;
}
