import type { Result } from '../report.js';
import { CPU, GPUS, resultsAt, type Rows, type Tables } from './cells.js';

const operationOf = ({ benchmark }: Result): string => benchmark.split(':')[0]!;

/** Over the fastest library. A typed array's `sort` has a row of its own. */
const lead = ({ peers }: Result): number =>
  Math.min(...peers.filter(({ name }) => name !== 'Float32Array').map(({ ratio }) => ratio));

/** The geometric mean, and the least if there are several. */
function summary(ratios: readonly number[]): string {
  if (ratios.length < 2) return ratios[0]?.toFixed(2) ?? '';
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  return `${mean.toFixed(2)} (${Math.min(...ratios).toFixed(2)})`;
}

function arrays(): Rows {
  const places = [...GPUS, CPU];
  const columns = places.map((place) => resultsAt('arrays', place));
  const row = (label: string, ratiosOf: (result: Result) => number | number[]): string[] => [
    label,
    ...columns.map((results) => summary(results.flatMap(ratiosOf))),
  ];
  const isDrawn = ({ benchmark }: Result): boolean => benchmark.includes('×');
  const rowOf = (name: string): string[] =>
    row(name.replace(/^[x(].*/, '`$&`'), (result) => (operationOf(result) === name ? lead(result) : []));
  const namesIn = (results: readonly Result[]): string[] => [...new Set(results.map(operationOf))];
  return [
    ['', ...places.map(([title]) => title)],
    ...namesIn(columns.flat().filter(isDrawn)).map(rowOf),
    row('**All the drawn shapes**', (result) => (isDrawn(result) ? lead(result) : [])),
    ...namesIn(columns.flat().filter((result) => !isDrawn(result))).map(rowOf),
    row("sort, over a typed array's", ({ peers }) =>
      peers.filter(({ name }) => name === 'Float32Array').map(({ ratio }) => ratio),
    ),
  ];
}

export const ARRAY_TABLES: Tables = { arrays };
