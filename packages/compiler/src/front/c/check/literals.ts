import { constant } from '../../../ir/build.js';
import type { Constant } from '../../../ir/expressions.js';
import { F16, F32, I32, I64, U32, U64, type ScalarType } from '../../../ir/types.js';
import { fail } from '../errors.js';
import type { Token } from '../token.js';
import { nearestFloat } from './float-literals.js';

const INTEGER = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/;
const DECIMAL_FLOAT = /^(?=\.?\d)(?=\d*[.e])(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?([fhl]?)$/;
const HEXADECIMAL_FLOAT = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)([fhl]?)$/;
/** Longer than the exact decimal form of any `double`. */
const MAX_NUMBER_LENGTH = 1200;

/** The first type that holds the value, among those that the base and the suffix allow. */
function integerLiteral(digits: string, suffix: string, { text, span }: Token): Constant {
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  const unsigned = suffix.includes('u');
  const type = [I32, U32, I64, U64].find((type) => {
    const signed = type.category === 'signed';
    if (suffix.includes('l') && type.size < 8) return false;
    if (unsigned ? signed : type === U32 && !digits.startsWith('0')) return false;
    return value >> BigInt(type.size * 8 - Number(signed)) === 0n;
  });
  return type ? constant(type, value) : fail(`${text} is too large for any integer type`, span);
}

export function numberLiteral(token: Token, unsuffixed: ScalarType): Constant {
  if (token.text.length > MAX_NUMBER_LENGTH)
    fail(`a number has at most ${MAX_NUMBER_LENGTH} characters`, token.span);
  const text = token.text.toLowerCase();
  const typeOf = (suffix?: string): ScalarType => (suffix === 'f' ? F32 : suffix === 'h' ? F16 : unsuffixed);
  const integer = INTEGER.exec(text);
  if (integer) return integerLiteral(integer[1]!, integer[2]!, token);
  const hexadecimal = text.startsWith('0x');
  const [, whole, fraction = '', exponent = 0, suffix] =
    (hexadecimal ? HEXADECIMAL_FLOAT : DECIMAL_FLOAT).exec(text) ??
    fail(`'${token.text}' is not a valid number`, token.span);
  return hexadecimal
    ? nearestFloat(
        typeOf(suffix),
        BigInt(`0x${whole}${fraction}`),
        2n,
        Number(exponent) - 4 * fraction.length,
      )
    : nearestFloat(typeOf(suffix), BigInt(whole + fraction), 10n, Number(exponent) - fraction.length);
}

const ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };
const PIECE = /\\x([\da-fA-F]+)|\\([0-7]{1,3})|\\(u[\da-fA-F]{4}|U[\da-fA-F]{8})|\\(.)|[^\\]+/gsu;

/** The UTF-8 bytes between a token's quotes. */
export function quotedBytes({ text, span }: Token): number[] {
  const encode = (characters: string): number[] => [...new TextEncoder().encode(characters)];
  return [...text.slice(1, -1).matchAll(PIECE)].flatMap(([piece, hexadecimal, octal, universal, escaped]) => {
    if (escaped) return ESCAPES[escaped] ?? encode(escaped);
    const digits = hexadecimal ?? octal ?? universal?.slice(1);
    if (!digits) return encode(piece);
    const code = parseInt(digits, octal ? 8 : 16);
    if (code > (universal ? 0x10ffff : 0xff)) fail(`the escape sequence '${piece}' is out of range`, span);
    return universal ? encode(String.fromCodePoint(code)) : code;
  });
}

export function stringBytes(tokens: readonly Token[]): number[] {
  return tokens.flatMap(quotedBytes).concat(0);
}

export function characterLiteral(token: Token): Constant {
  const bytes = quotedBytes(token);
  if (bytes.length === 0) fail('a character constant cannot be empty', token.span);
  // `char` is signed.
  return constant(
    I32,
    bytes.length === 1 ? (bytes[0]! << 24) >> 24 : bytes.reduce((all, byte) => (all << 8) | byte),
  );
}
