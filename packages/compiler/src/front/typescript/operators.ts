/** JavaScript's operators, on 32-bit integers and floats. */
import type { Node } from 'acorn';
import { commonType, convert, converted, floatType, share, typeOf, withBits } from './conversions.js';
import { mixedArithmetic, remainder, truncatedQuotient } from './integers.js';
import type { Routine } from './routine.js';
import {
  BOOL,
  computed,
  I32,
  isFloat,
  LARGE,
  literal,
  reachOf,
  SMALL,
  spell,
  U32,
  UNKNOWN,
  unsigned,
  type Computed,
  type NumberType,
  type Operand,
} from './values.js';

const FOLDS: Readonly<Record<string, (a: number, b: number) => number>> = {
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
};

/** Each with its answer when the left side is negative and the right is not, and the other way round. */
const COMPARISONS: Readonly<Record<string, readonly [number, number]>> = {
  '<': [1, 0],
  '<=': [1, 0],
  '>': [0, 1],
  '>=': [0, 1],
  '==': [0, 0],
  '!=': [1, 1],
};

/** The largest power that is worked out by multiplying. */
const MAX_PRODUCT = 4;
/** The largest constant that a counter or an id may be stepped by and still be taken to lie below 2³¹. */
const MAX_STEP = 1024;

function hasMixed(operands: readonly Operand[]): boolean {
  return operands.some((operand) => operand.kind === 'computed' && operand.type.dtype === 'mixed');
}

function compare(routine: Routine, operator: string, operands: Operand[], site: Node): Computed {
  const type = commonType(routine, operands, site, 'u32');
  const test = (sides: Operand[], as = type): string =>
    `(${sides.map((side) => convert(routine, side, as, site)).join(` ${operator} `)})`;
  const unsigned = operands.findIndex((side) =>
    side.kind === 'literal' ? side.value >= 2 ** 31 : side.type.dtype === 'u32',
  );
  if (!['i32', 'mixed'].includes(type.dtype) || unsigned < 0 || hasMixed(operands))
    return computed(BOOL, test(operands));
  // Nothing unsigned is below zero, so a negative bound acts as zero. One plain test is what later passes recognise.
  if ((unsigned === 0 ? ['<', '>='] : ['>', '<=']).includes(operator)) {
    const bound = computed(I32, `max(${convert(routine, operands[1 - unsigned]!, I32, site)}, 0)`);
    return computed(BOOL, test(operands.with(1 - unsigned, bound), U32));
  }
  return share(routine, operands, (...sides) => {
    const signed = convert(routine, sides[1 - unsigned]!, I32, site);
    const sign = COMPARISONS[operator]![1 - unsigned] ? `(${signed} < 0) |` : `(${signed} >= 0) &`;
    return computed(BOOL, `(${sign} ${test(sides, U32)})`);
  });
}

function power(routine: Routine, [base, exponent]: Operand[], site: Node): Operand {
  const type = floatType(routine, [base!, exponent!], site);
  if (
    exponent!.kind === 'literal' &&
    Number.isInteger(exponent!.value) &&
    exponent!.value > 1 &&
    exponent!.value <= MAX_PRODUCT
  ) {
    const count = exponent!.value;
    return share(routine, [converted(routine, base!, type, site)], (held) =>
      computed(
        type,
        `(${Array(count)
          .fill((held as Computed).code)
          .join(' * ')})`,
      ),
    );
  }
  if (base!.kind === 'literal' && base!.value === 2 && !isFloat(commonType(routine, [exponent!], site)))
    return computed(type, `ldexp((${spell(type)})1, ${convert(routine, exponent!, I32, site)})`);
  return computed(
    type,
    `pow(${[base!, exponent!].map((side) => convert(routine, side, type, site)).join(', ')})`,
  );
}

function infix(
  routine: Routine,
  symbol: string,
  operands: readonly Operand[],
  type: NumberType,
  site: Node,
): Computed {
  return computed(
    type,
    `(${operands.map((operand) => convert(routine, operand, type, site)).join(` ${symbol} `)})`,
  );
}

/** `+`, `-` and `*`. */
function arithmetic(routine: Routine, operator: string, operands: readonly Operand[], site: Node): Computed {
  const type = commonType(routine, operands, site, operator === '-' ? 'i32' : 'u32');
  if (isFloat(type)) return infix(routine, operator, operands, type, site);
  if (type.dtype === 'u32') {
    const counts =
      operator === '+' && operands.some((side) => side.kind === 'literal' && side.value <= MAX_STEP);
    const reach = Math.max(reachOf(type), counts ? SMALL : UNKNOWN);
    return infix(routine, operator, operands, { ...type, reach }, site);
  }
  // Signed overflow is undefined in C, and hashes count on its wrapping. A step of one stays as loops expect it.
  const keepsSign = type.dtype === 'mixed' && (type.reach === LARGE || hasMixed(operands));
  const right = operands[1]!;
  const isStep = !keepsSign && operator !== '*' && right.kind === 'literal' && Math.abs(right.value) === 1;
  const { lanes } = type;
  const wrapped = infix(routine, operator, operands, { dtype: isStep ? 'i32' : 'u32', lanes }, site);
  const bits = isStep ? wrapped : converted(routine, wrapped, { dtype: 'i32', lanes }, site);
  return keepsSign
    ? withBits(routine, mixedArithmetic(routine, operator, operands, type, site), bits.code, site)
    : bits;
}

function divide(routine: Routine, operands: readonly [Operand, Operand], site: Node): Computed {
  const type = commonType(routine, operands, site);
  const real = infix(routine, '/', operands, floatType(routine, operands, site), site);
  if (isFloat(type) || type.lanes > 1) return real;
  return {
    ...real,
    quotient: operands,
    directly: (to) =>
      isFloat(to) || to.dtype === 'bool' ? undefined : truncatedQuotient(routine, operands, to, site),
  };
}

function modulo(routine: Routine, operands: readonly [Operand, Operand], site: Node): Computed {
  const [left, right] = operands;
  const dividend = typeOf(routine, left, site);
  if (right.kind === 'literal' && right.value === 2 ** 32 && !isFloat(dividend)) {
    if (dividend.dtype !== 'u32')
      routine.failIfSettled(
        site,
        'this integer is signed and has wrapped at 32 bits, so the sign of its remainder by 2 ** 32 is lost. Write >>> 0 in place of the remainder',
      );
    return converted(routine, left, unsigned(LARGE), site);
  }
  const type = commonType(routine, operands, site);
  return isFloat(type)
    ? computed(type, `fmod${infix(routine, ',', operands, type, site).code}`)
    : remainder(routine, operands, site);
}

/** The operands of `+`, `-`, `*` and `/` may be vectors. */
export function binary(routine: Routine, given: string, left: Operand, right: Operand, site: Node): Operand {
  const operator = given.replace(/^([=!]=)=$/, '$1');
  const operands: [Operand, Operand] = [left, right];
  if (operator in COMPARISONS) return compare(routine, operator, operands, site);
  const fold = FOLDS[operator] ?? routine.fail(site, `the operator '${given}' is not available in kernels`);
  if (left.kind === 'literal' && right.kind === 'literal') return literal(fold(left.value, right.value));

  switch (operator) {
    case '**':
      return power(routine, operands, site);
    case '/':
      return divide(routine, operands, site);
    case '%':
      return modulo(routine, operands, site);
    case '>>>': {
      const shortens = right.kind === 'literal' && (right.value & 31) > 0;
      return infix(routine, '>>', operands, unsigned(shortens ? SMALL : LARGE), site);
    }
    case '<<':
      return converted(routine, infix(routine, operator, operands, U32, site), I32, site);
    case '>>':
    case '&':
    case '|':
    case '^':
      return infix(routine, operator, operands, I32, site);
    default:
      return arithmetic(routine, operator, operands, site);
  }
}

export function unary(routine: Routine, operator: string, operand: Operand, site: Node): Operand {
  if (operator === '!') return computed(BOOL, `(!${convert(routine, operand, BOOL, site)})`);
  if (operator === '~') return binary(routine, '^', operand, literal(-1), site);
  if (operator !== '-' && operator !== '+')
    routine.fail(site, `the operator '${operator}' is not available in kernels`);
  if (operand.kind === 'literal') return operator === '-' ? literal(-operand.value) : operand;
  const type = commonType(routine, [operand], site, operator === '-' ? 'i32' : 'u32');
  const negated = (as: NumberType): Computed =>
    computed(as, `(${operator}${convert(routine, operand, as, site)})`);
  if (type.dtype !== 'mixed') return negated(type);
  if (type.reach !== LARGE && !hasMixed([operand])) return negated(I32);
  return withBits(routine, negated(type), `((int)${negated(U32).code})`, site);
}
