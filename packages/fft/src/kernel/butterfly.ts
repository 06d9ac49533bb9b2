/** The forward transform of a few values in registers, for any count. */
import { primeFactorsOf, productOf, range } from '../factors.js';
import { rootOf } from '../tables/roots.js';
import { scaled, timesI, ZERO, type Code, type Complex } from './code.js';

/** Inputs at `i` and `-i` meet the same cosines and opposite sines, which saves three quarters of the products. */
function oddPrime(code: Code, inputs: readonly Complex[]): Complex[] {
  const prime = inputs.length;
  const lower = range((prime - 1) / 2).map((index) => index + 1);
  const sums = lower.map((i) => code.add(inputs[i]!, inputs[prime - i]!));
  const differences = lower.map((i) => code.subtract(inputs[i]!, inputs[prime - i]!));
  const outputs = [sums.reduce((total, sum) => code.add(total, sum), inputs[0]!)];
  for (const k of lower) {
    let [even, odd] = [inputs[0]!, ZERO];
    for (const i of lower) {
      const [cos, sin] = rootOf((i * k) % prime, prime);
      even = code.add(even, scaled(sums[i - 1]!, cos));
      odd = code.add(odd, scaled(differences[i - 1]!, sin));
    }
    outputs[k] = code.add(even, timesI(odd));
    outputs[prime - k] = code.subtract(even, timesI(odd));
  }
  return outputs;
}

/** Good and Thomas's order of the elements needs no twiddles between factors that share no prime. */
function coprime(code: Code, inputs: readonly Complex[], first: number): Complex[] {
  const [count, second] = [inputs.length, inputs.length / first];
  const inputOf = (i: number, j: number): Complex => inputs[(second * i + first * j) % count]!;
  const columns = range(second).map((j) =>
    butterfly(
      code,
      range(first).map((i) => inputOf(i, j)),
    ),
  );
  const rows = range(first).map((k) =>
    butterfly(
      code,
      columns.map((column) => column[k]!),
    ),
  );
  return range(count).map((k) => rows[k % first]![k % second]!);
}

function primePower(code: Code, inputs: readonly Complex[], first: number): Complex[] {
  const [count, second] = [inputs.length, inputs.length / first];
  const columns = range(second).map((j) =>
    butterfly(
      code,
      range(first).map((i) => inputs[second * i + j]!),
    ),
  );
  const rowOf = (k: number): Complex[] =>
    columns.map((column, j) => code.rotate(column[k]!, rootOf(j * k, count)));
  const rows = range(first).map((k) => butterfly(code, rowOf(k)));
  return range(count).map((k) => rows[k % first]![Math.floor(k / first)]!);
}

export function butterfly(code: Code, inputs: readonly Complex[]): Complex[] {
  const count = inputs.length;
  if (count === 1) return [...inputs];
  if (count === 2) return [code.add(inputs[0]!, inputs[1]!), code.subtract(inputs[0]!, inputs[1]!)];
  const primes = primeFactorsOf(count);
  if (primes.length === 1) return oddPrime(code, inputs);
  const power = productOf(primes.filter((prime) => prime === primes[0]));
  return power < count ? coprime(code, inputs, power) : primePower(code, inputs, count % 8 ? primes[0]! : 4);
}
