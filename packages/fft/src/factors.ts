/** The arithmetic of lengths. */

export function productOf(factors: readonly number[]): number {
  return factors.reduce((product, factor) => product * factor, 1);
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Ascending, with repeats. */
export function primeFactorsOf(length: number): number[] {
  const primes: number[] = [];
  for (let prime = 2; prime * prime <= length; prime++)
    for (; length % prime === 0; length /= prime) primes.push(prime);
  return length > 1 ? [...primes, length] : primes;
}

export function largestPrimeOf(length: number): number {
  return primeFactorsOf(length).at(-1) ?? 1;
}

/** Ascending, without 1. */
export function divisorsOf(length: number): number[] {
  const divisors = new Set([1]);
  for (const prime of primeFactorsOf(length)) for (const each of [...divisors]) divisors.add(each * prime);
  return [...divisors].sort((a, b) => a - b).slice(1);
}

/** Every way to write a length as `count` descending radices, each a prime or at most `largest`. The most even come first. */
export function factoringsOf(length: number, count: number, largest: number): number[][] {
  const radices = divisorsOf(length).filter((radix) => radix <= largest || largestPrimeOf(radix) === radix);
  const ways = (rest: number, left: number, most: number): number[][] => {
    if (left === 0 || rest > most ** left) return rest === 1 ? [[]] : [];
    return radices
      .filter((radix) => radix <= most && rest % radix === 0)
      .flatMap((radix) => ways(rest / radix, left - 1, radix).map((others) => [radix, ...others]));
  };
  const sumOf = (way: number[]): number => way.reduce((sum, radix) => sum + radix, 0);
  return length === 1 ? [[1]] : ways(length, count, length).sort((a, b) => sumOf(a) - sumOf(b));
}

/** The fewest such radices that a length can have. */
export function fewestStagesOf(length: number, largest: number): number {
  let count = 1;
  while (factoringsOf(length, count, largest).length === 0) count++;
  return count;
}

/** About how many instructions the butterflies of a transform take for each element, without twiddles between them. */
export function arithmeticOf(length: number): number {
  return primeFactorsOf(length).reduce((sum, prime) => sum + (prime === 2 ? 2.3 : prime + 1.5), 0);
}

/** The first of those that cost least. */
export function cheapest<Option extends { readonly cost: number }>(options: readonly Option[]): Option {
  return options.reduce((best, option) => (option.cost < best.cost ? option : best));
}
