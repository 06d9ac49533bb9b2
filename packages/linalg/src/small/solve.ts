/** Small linear systems. Once the team has its factors, each work-item solves for right-hand sides of its own. */
import { template } from '@warpline/kit';
import type { Task } from '../frame/task.js';
import { matrixArguments, matrixParameters } from '../frame/views.js';
import { dividesByDiagonal, type Method, type System, type Triangle } from '../solve/system.js';
import { CHECK_DIAGONAL, CHOLESKY_CODE, LU_CODE } from './eliminations.js';
import {
  CLOSE,
  launchTeams,
  OPEN,
  roomFor,
  scale,
  storeColumn,
  TEAM_PARAMETERS,
  teamCode,
  type Room,
} from './teams.js';

/** More right-hand sides than this for each work-item are better shared among groups. */
const MOST_TURNS = 8;

interface Form {
  readonly room: Room;
  readonly method: Method;
  readonly hasPivots: boolean;
  readonly hasSides: boolean;
}

const READ_PIVOTS = `
    local uint swaps[ITEMS];
    if (is_live) {
      uint other = AT(pivots, member, col, 0);
      if (other >= rows) atomic_min(&faults[slot], STRAY_PIVOT);
      swaps[id] = min(other, rows - 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);`;

const readSide = (scales: boolean): string => `
      uint side_bits = 0;
      #pragma unroll MANY
      for (uint i = 0; i < rows; i++) {
        value given = AT(b, member, i, side);
        side_bits = max(side_bits, size_bits(given));
        X(i) = given;
      }
      if (side_bits >> EXPONENT_SHIFT > 2 * BIAS) {
        atomic_min(&faults[slot], NOT_FINITE);
        continue;
      }
      int side_shift = ${scales ? 'shift_for(side_bits, TO_RANGE)' : 0};
      if (side_shift != 0) {
        for (uint i = 0; i < rows; i++) X(i) *= power_of_two(-side_shift);
      }`;

const UNIT_SIDE = `
      for (uint i = 0; i < rows; i++) X(i) = from_real(i == side ? 1 : 0);
      int side_shift = 0;`;

const SWAP = `
      for (uint k = 0; k < rows; k++) {
        uint other = swaps[base + k];
        value upper = X(k), lower = X(other);
        X(k) = lower;
        X(other) = upper;
      }`;

function substitution({ uplo, diag, adjoint }: Triangle): string {
  const factor = (j: string): string => (adjoint ? `conjugate(ANY(${j}, i))` : `ANY(i, ${j})`);
  const [row, begin, end] = uplo === 'lower' ? ['done', '0', 'i'] : ['rows - 1 - done', 'i + 1', 'rows'];
  return `
      for (uint done = 0; done < rows; done++) {
        uint i = ${row};
        value rest = X(i);
        #pragma unroll FEW
        for (uint j = ${begin}; j < ${end}; j++) rest = multiply_add(-${factor('j')}, X(j), rest);
        X(i) = ${diag === 'unit' ? 'rest' : `quotient(rest, divisor_of(${factor('i')}))`};
      }`;
}

const FACTORS = { lu: LU_CODE, cholesky: CHOLESKY_CODE };

const solveKernel = template<Form>('small_solve', (precision, { room, method, hasPivots, hasSides }) => {
  const { factor, triangles } = method;
  const given = [hasSides && matrixParameters('b'), hasPivots && 'global const uint *pivots, int4 pivots_at'];
  return `${teamCode(precision, room)}
  #define X(i) sides[(i) * PITCH + id]

  kernel void small_solve(${[TEAM_PARAMETERS, matrixParameters('x'), 'uint count', ...given].filter(Boolean).join(', ')}) {
    local value sides[TILE];
    ${OPEN}
    ${factor ? scale('largest[slot]', 'TO_RANGE') + FACTORS[factor] : 'int shift = 0;'}
    ${hasPivots ? READ_PIVOTS : ''}
    ${dividesByDiagonal(method) ? CHECK_DIAGONAL : ''}
    for (uint side = col; is_live && side < count; side += team) {
      ${hasSides ? readSide(factor !== undefined) : UNIT_SIDE}
      ${hasPivots || factor === 'lu' ? SWAP : ''}
      ${triangles.map(substitution).join('')}
      ${storeColumn('x', 'rows', 'side', 'shifted(X(i), side_shift - shift)')}
    }
    ${CLOSE}
  }`;
});

/** Gives false, and does nothing, if the system is too large. */
export function smallSolve(task: Task, { method, a, pivots, b, x }: System): boolean {
  const room = x.cols <= MOST_TURNS * Math.max(a.rows, 8) && roomFor(task, a.rows, a.cols, 2);
  if (!room) return false;
  const kernel = solveKernel(task.precision, { room, method, hasPivots: !!pivots, hasSides: !!b });
  const given = [b, pivots].flatMap((each) => (each ? matrixArguments(each) : []));
  launchTeams(task, kernel, { room, team: a.cols, a, part: method.part }, [
    ...matrixArguments(x),
    x.cols,
    ...given,
  ]);
  return true;
}
