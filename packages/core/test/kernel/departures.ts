/**
 * Finds the runs in which a documented departure applies, so that the engine's answer is not the only right one. A
 * number of which JavaScript has dropped low bits travels as a `Number` object.
 */
const operators = new Map();
const BIT_OPERATORS = ['&', '|', '^', '<<', '>>', '>>>'];

const hasLostBits = (value) => typeof value === 'object';

function apply(a, operator, b) {
  if (!operators.has(operator)) operators.set(operator, new Function('a', 'b', `return a ${operator} b`));
  return operators.get(operator)(+a, +b);
}

function isRounded(a, operator, b, result) {
  if (!Number.isInteger(a) || !Number.isInteger(b) || Number.isSafeInteger(result)) return false;
  return !Number.isFinite(result) || BigInt(result) !== operators.get(operator)(BigInt(a), BigInt(b));
}

export class Tracer {
  departs = false;

  truncated(value) {
    if (hasLostBits(value)) this.departs = true;
    return +value;
  }

  infix(a, operator, b) {
    const result = apply(a, operator, b);
    const isLow = BIT_OPERATORS.includes(operator) || (operator === '%' && Number.isInteger(Math.log2(+b)));
    if (isLow) [a, b].forEach((side) => this.truncated(side));
    // Past 2⁵³ a power is as accurate as OpenCL's, and the engine's is not correctly rounded either.
    if (operator === '**' && +b !== 2 && Math.abs(result) > 2 ** 53) this.departs = true;
    if (!['+', '-', '*', '**'].includes(operator)) return result;
    return hasLostBits(a) || hasLostBits(b) || isRounded(+a, operator, +b, result) ? Object(result) : result;
  }

  math(name, ...args) {
    const result = Math[name](...args);
    if (name === 'imul' || name === 'clz32') args.forEach((each) => this.truncated(each));
    return name !== 'fround' && args.some(hasLostBits) ? Object(result) : result;
  }
}
