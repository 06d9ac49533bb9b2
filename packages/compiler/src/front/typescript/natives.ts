/** The code of operations that OpenCL C has by name, and of their operands. */
import { isFinite } from '../../ir/range.js';
import { isFraction, Kind, rootOf, sourcesOf, type Term, type TermOf, type Use } from './graph.js';
import type { Lowering } from './lowering.js';
import { isInt, isIntegral, isLong, isNarrow, isPlain, type Home } from './representation.js';

/** Set around a number that `printf` has laid out, for the host to spell as JavaScript does. */
export const PRINTED = { number: '\u0001', boolean: '\u0002', end: '\u0003' } as const;

/**
 * Whether it may be NaN or infinite other than by a whole number's division by zero. Testing for that too would make
 * `a[(i + 1) % n]` twice as slow on a CPU.
 */
function mayStray(term: Term): boolean {
  const parts = new Set([term]);
  for (const part of parts) {
    if (isFinite(part.range)) continue;
    if (isFraction(part) || part.op === 'constant') return true;
    for (const source of sourcesOf(part)) parts.add(source);
  }
  return false;
}

/** What is NaN, infinite or a float too large to convert names no element, as in JavaScript, and so gives `stray`. */
function indexCode(to: Lowering, term: Term, stray: number): string {
  const { min, max } = term.range;
  const unless = (isValid: string, code: string): string =>
    isValid === '1' ? code : `(${isValid} ? ${code} : ${stray})`;
  if (term.op === 'constant') return Number.isFinite(term.value) ? to.get(term, 'word') : `(${stray})`;
  const home = to.facts.homeOf(term);
  if (home !== 'float' && isIntegral(term))
    return unless(mayStray(term) ? to.get(term, 'finite') : '1', to.get(term, 'word'));
  const [type, bits] = min >= 0 ? ['uint', 32] : ['int', 31];
  const form = home === 'float' ? home : 'double';
  const converts = isFinite(term.range) && Math.max(-min, max) < 2 ** bits;
  return unless(converts ? '1' : `fabs(${to.get(term, form)}) < 0x1p${bits}f`, to.as(type, term, form));
}

/** `precision` is what a `fraction` is. */
export function operandCode(
  to: Lowering,
  term: Term,
  use: Use,
  precision: 'float' | 'double' = 'float',
  stray = -1,
): string {
  switch (use) {
    case 'int':
    case 'uint':
      return to.as(use, term, isNarrow(term) && isFinite(term.range) ? 'word' : 'wrapped');
    case 'long': {
      if (isLong(term) && isPlain(term)) return to.get(term, 'long');
      const form = to.facts.isSingle(term) ? 'float' : 'double';
      return `wl_wrap_long_${form}(${to.get(term, form)})`;
    }
    case 'odd':
      return to.facts.isSingle(term) ? to.get(term, 'float') : `wl_round_to_odd(${to.get(term, 'double')})`;
    case 'index': {
      const code = indexCode(to, term, stray);
      // A `uint` has to be checked against a 64-bit length.
      return to.hasSignedIndices && !isInt(term) && term.op !== 'constant' ? `((int)${code})` : code;
    }
    case 'fraction':
      return to.get(term, precision);
    case 'real':
      return to.get(term, to.facts.homeOf(term) === 'double' ? 'double' : 'float');
    case 'raw':
      return rootOf(term).memory || term.op === 'constant' ? to.pointer(rootOf(term)) : to.get(term, use);
    default:
      return to.get(term, use);
  }
}

export function nativeCode(to: Lowering, { native, inputs, kind }: TermOf<'native'>): string {
  const precision = kind === Kind.f64 ? 'double' : 'float';
  return native.code.replace(/\$(T|\d+)/g, (_, key: string) =>
    key === 'T'
      ? precision
      : operandCode(to, inputs[Number(key)]!, native.takes[Number(key)]!, precision, native.stray),
  );
}

export function collectiveCode(to: Lowering, term: TermOf<'collective'>, form: Home): string {
  const { scope, action, combine } = term.collective;
  const [value, lane] = term.inputs as [Term, Term?];
  const type = to.facts.typeOf(term, form);
  const call = (operation: string, of: string, operand: string): string => {
    const name = [scope, action, operation].filter(Boolean).join('_');
    if (scope === 'group') return `wl_${name}_${of}(${operand}, wl_parts_${of})`;
    return `${name}(${operand}${lane ? `, ${to.as('uint', lane)}` : ''})`;
  };
  const operand = to.as(type, value, form);
  const result = call(combine, type, operand);
  if ((combine !== 'min' && combine !== 'max') || !value.range.nan) return result;
  return `wl_unless_nan_${type}(${result}, ${call('max', 'int', `(int)isnan(${operand})`)})`;
}

/** Every byte is escaped, so that the user's text stays text. */
function quoted(text: string): string {
  const escaped = Array.from(
    new TextEncoder().encode(text),
    (byte) => `\\${byte.toString(8).padStart(3, '0')}`,
  );
  return `"${escaped.join('')}"`;
}

export function printCode(to: Lowering, { texts, inputs }: TermOf<'print'>): string {
  const printed = inputs.map((input): [conversion: string, code: string] => {
    const home = to.facts.homeOf(input);
    if (home === 'truth') return [`${PRINTED.boolean}%d`, to.get(input, 'word')];
    if (home === 'float' || home === 'double') return [`${PRINTED.number}%.17g`, to.get(input, home)];
    if (isPlain(input)) return [`${PRINTED.number}%ld`, to.get(input, 'long')];
    return [`${PRINTED.number}%.17g`, to.get(input, to.facts.isSingle(input) ? 'float' : 'double')];
  });
  const reserved = new RegExp(`[\0${Object.values(PRINTED).join('')}]`, 'g');
  const pieces = texts.map(
    (text, at) =>
      text.replace(reserved, '\ufffd').replaceAll('%', '%%') +
      (printed[at] ? printed[at][0] + PRINTED.end : ''),
  );
  return `printf(${[quoted(pieces.join('')), ...printed.map(([, code]) => code)].join(', ')})`;
}

/** Spells the numbers in what a kernel has printed as `console.log` would. */
export function respell(text: string): string {
  const printed = new RegExp(`([${PRINTED.number}${PRINTED.boolean}])([-+.\\w]*)${PRINTED.end}`, 'g');
  return text.replace(printed, (_, kind: string, digits: string) => {
    const value = Number(digits.replace('inf', 'Infinity'));
    return kind === PRINTED.boolean ? String(Boolean(value)) : Object.is(value, -0) ? '-0' : String(value);
  });
}
