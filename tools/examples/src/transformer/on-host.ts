/** The same decoder in plain JavaScript, to check against. */
import { sum } from '../common.js';
import { HEAD_WIDTH, MODEL, WIDTH, type Matrix } from './model.js';

const times = ({ shape: [rows, cols], values }: Matrix, x: number[]): number[] =>
  Array.from({ length: rows }, (_, row) => sum(cols, (col) => values[row * cols + col]! * x[col]!));
const plus = (x: number[], y: number[]): number[] => x.map((value, i) => value + y[i]!);
const normalized = (x: number[]): number[] =>
  x.map((value) => value / Math.sqrt(sum(WIDTH, (i) => x[i]! ** 2) / WIDTH + 1e-5));
const rowOf = ({ values }: Matrix, row: number): number[] => [
  ...values.subarray(row * WIDTH, (row + 1) * WIDTH),
];

const caches = MODEL.layers.map((): { key: number[]; value: number[] }[] => []);

/** Takes the next token, and gives each word's score as the one after. */
export function scoresOnHost(token: number, place: number): number[] {
  let x = plus(rowOf(MODEL.words, token), rowOf(MODEL.places, place));
  for (const [index, layer] of MODEL.layers.entries()) {
    const [input, cache] = [normalized(x), caches[index]!];
    const query = times(layer.query, input);
    cache.push({ key: times(layer.key, input), value: times(layer.value, input) });
    const attended = query.map((_, at) => {
      const head = at - (at % HEAD_WIDTH);
      const odds = cache.map(({ key }) =>
        Math.exp(sum(HEAD_WIDTH, (i) => query[head + i]! * key[head + i]!) / Math.sqrt(HEAD_WIDTH)),
      );
      return sum(cache.length, (i) => odds[i]! * cache[i]!.value[at]!) / sum(cache.length, (i) => odds[i]!);
    });
    x = plus(x, times(layer.output, attended));
    const hidden = times(layer.up, normalized(x)).map((value) => value / (1 + Math.exp(-value)));
    x = plus(x, times(layer.down, hidden));
  }
  return times(MODEL.words, normalized(x));
}
