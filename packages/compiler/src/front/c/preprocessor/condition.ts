/** Evaluates the expression of an `#if`, in C's 64-bit signed and unsigned arithmetic. */
import { CompileError } from '../../../compile-error.js';
import type { Span } from '../../../ir/span.js';
import type { PreprocessingToken } from './lexer.js';
import { LIMITS } from './limits.js';

interface Value {
  readonly value: bigint;
  readonly unsigned: boolean;
}

const PRECEDENCE = ['||', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '+ -', '* / %'].map((level) =>
  level.split(' '),
);

/** Comparisons give a boolean. A zero divisor reaches these only in an operand that is not evaluated. */
const OPERATIONS: Readonly<Record<string, (left: bigint, right: bigint) => bigint | boolean>> = {
  '||': (left, right) => left !== 0n || right !== 0n,
  '&&': (left, right) => left !== 0n && right !== 0n,
  '|': (left, right) => left | right,
  '^': (left, right) => left ^ right,
  '&': (left, right) => left & right,
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '>': (left, right) => left > right,
  '<=': (left, right) => left <= right,
  '>=': (left, right) => left >= right,
  '<<': (left, right) => left << clampShift(right),
  '>>': (left, right) => left >> clampShift(right),
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => right && left / right,
  '%': (left, right) => right && left % right,
};

function clampShift(count: bigint): bigint {
  return count > 64n ? 64n : count < -64n ? -64n : count;
}

function wrap(value: bigint | boolean, unsigned = false): Value {
  if (typeof value === 'boolean') return { value: BigInt(value), unsigned: false };
  return { value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value), unsigned };
}

function apply(operator: string, left: Value, right: Value): Value {
  const isShift = operator === '<<' || operator === '>>';
  const unsigned = left.unsigned || (right.unsigned && !isShift);
  const second = isShift ? right : wrap(right.value, unsigned);
  return wrap(OPERATIONS[operator]!(wrap(left.value, unsigned).value, second.value), unsigned);
}

function integerValue({ text, span }: PreprocessingToken): Value {
  const match = /^(0x[\da-f]{1,64}|0b[01]{1,64}|0[0-7]{0,64}|[1-9]\d{0,64})(ul{0,2}|l{1,2}u?)?$/i.exec(text);
  const value = match && BigInt(match[1]!.replace(/^0(?=\d)/, '0o'));
  if (value === null || value >= 2n ** 64n) {
    throw new CompileError('compile', `#if takes only integers of up to 64 bits, not '${text}'`, span);
  }
  return { value, unsigned: /u/i.test(text) || value >= 2n ** 63n };
}

function characterValue({ text, span }: PreprocessingToken): Value {
  const match = /^'(?:\\([0-7]{1,3})|\\x([\da-fA-F]{1,2})|\\(.)|([^\\]))'$/.exec(text);
  if (!match) throw new CompileError('compile', `${text} is not one character`, span);
  const [, octal, hexadecimal, escaped, plain] = match;
  const character = plain ?? (escaped && ('\x07\b\t\n\v\f\r'['abtnvfr'.indexOf(escaped)] ?? escaped));
  const code = character?.charCodeAt(0) ?? (octal ? parseInt(octal, 8) : parseInt(hexadecimal!, 16));
  return wrap(BigInt.asIntN(8, BigInt(code)));
}

/** `tokens` have had their macros and `defined` replaced. */
export function evaluateCondition(tokens: readonly PreprocessingToken[], directive: Span): boolean {
  let position = 0;

  function fail(expected: string): never {
    const token = tokens[position];
    const previous = tokens[position - 1];
    if (token?.text === '(' && previous?.kind === 'identifier') {
      throw new CompileError(
        'compile',
        `'${previous.text}' is not a macro that takes arguments`,
        previous.span,
      );
    }
    const message = `expected ${expected} in #if, but found ${token ? `'${token.text}'` : 'the end of the line'}`;
    throw new CompileError('compile', message, (token ?? previous)?.span ?? directive);
  }

  function accept(text: string): boolean {
    const found = tokens[position]?.text === text;
    if (found) position++;
    return found;
  }

  // `live` is false within an operand that `&&`, `||` or `?:` skips.
  function operand(live: boolean, depth: number): Value {
    if (depth > LIMITS.nesting) {
      throw new CompileError('limit', `this condition is nested more than ${LIMITS.nesting} deep`, directive);
    }
    if (accept('(')) {
      let inner: Value;
      do inner = conditional(live, depth + 1);
      while (accept(','));
      return accept(')') ? inner : fail("')'");
    }
    const token = tokens[position++];
    if (token?.kind === 'number') return integerValue(token);
    if (token?.kind === 'character') return characterValue(token);
    if (token?.kind === 'identifier') return wrap(token.text === 'true');
    if (!token || !['+', '-', '~', '!'].includes(token.text)) {
      position--;
      fail('a value');
    }
    const { value, unsigned } = operand(live, depth + 1);
    if (token.text === '!') return wrap(value === 0n);
    return wrap(token.text === '-' ? -value : token.text === '~' ? ~value : value, unsigned);
  }

  function binary(lowest: number, live: boolean, depth: number): Value {
    let left = operand(live, depth);
    for (let token = tokens[position]; token; token = tokens[position]) {
      const { text, span } = token;
      const level = PRECEDENCE.findIndex((operators) => operators.includes(text));
      if (level < lowest) break;
      position++;
      const skipped = text === (left.value === 0n ? '&&' : '||');
      const right = binary(level + 1, live && !skipped, depth + 1);
      if (live && right.value === 0n && (text === '/' || text === '%')) {
        throw new CompileError('compile', 'division by zero in #if', span);
      }
      left = apply(text, left, right);
    }
    return left;
  }

  function conditional(live: boolean, depth: number): Value {
    const condition = binary(0, live, depth);
    if (!accept('?')) return condition;
    const holds = condition.value !== 0n;
    const whenTrue = conditional(live && holds, depth + 1);
    if (!accept(':')) fail("':'");
    const whenFalse = conditional(live && !holds, depth + 1);
    return wrap((holds ? whenTrue : whenFalse).value, whenTrue.unsigned || whenFalse.unsigned);
  }

  const { value } = conditional(true, 0);
  return position < tokens.length ? fail('an operator') : value !== 0n;
}
