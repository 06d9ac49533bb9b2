/** Reads the numbers that are typed in the form, or pasted there from C, JavaScript or a spreadsheet. */
import { formatOf, sizeOf, type Dtype } from '@warpline/core';

export function wordsOf(text: string): string[] {
  return text
    .replaceAll('−', '-')
    .split(/[\s,;×()[\]{}]+|(?<=\d)(?<!\b0)x(?=\d)|\bx\b/)
    .filter(Boolean);
}

function numberOf(subject: string, word: string, dtype: Dtype): number | bigint {
  const value = Number(word.replace(/^([-+]?[\d.]+(?:e[-+]?\d+)?)[ful]+$/i, '$1'));
  if (Number.isNaN(value) && word !== 'NaN')
    throw new Error(`${subject} has "${word}", which is not a number.`);
  const { category } = formatOf(dtype);
  if (category === 'float') return value;
  const bits = 8 * sizeOf(dtype);
  const whole = /^-?\d+$/.test(word) ? BigInt(word) : Number.isInteger(value) ? BigInt(value) : undefined;
  const least = category === 'signed' ? -(2n ** BigInt(bits - 1)) : 0n;
  const most = least + 2n ** BigInt(bits) - 1n;
  if (whole === undefined || whole < least || whole > most)
    throw new Error(`${subject} has ${word}. Give a whole number from ${least} to ${most}.`);
  return bits === 64 ? whole : value;
}

/** Throws unless there are from `least` to `most` of them, and the dtype holds each. */
export function numbersOf(
  subject: string,
  text: string,
  dtype: Dtype,
  least: number,
  most = least,
): (number | bigint)[] {
  const numbers = wordsOf(text).map((word) => numberOf(subject, word, dtype));
  if (numbers.length >= least && numbers.length <= most) return numbers;
  const wanted = least === most ? least : `${least} to ${most}`;
  throw new Error(`${subject} has ${numbers.length} numbers, but takes ${wanted}.`);
}
