/** The factorisations of small matrices. Each gives false, and does nothing, if they are too large. */
import type { BufferView } from '@warpline/core';
import { template } from '@warpline/kit';
import type { Task } from '../frame/task.js';
import { matrixArguments, matrixParameters, type Members } from '../frame/views.js';
import { determinantCode, type Determinants } from '../lu/determinant.js';
import { REFLECTION_CODE } from '../qr/householder.js';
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

const TO_RANGE = scale('largest[slot]', 'TO_RANGE');

const choleskyKernel = template<Room>(
  'small_cholesky',
  (precision, room) => `${teamCode(precision, room)}
  kernel void small_cholesky(${TEAM_PARAMETERS}, ${matrixParameters('l')}) {
    ${OPEN}${TO_RANGE}${CHOLESKY_CODE}${CHECK_DIAGONAL}
    ${storeColumn('l', 'rows', 'col', 'OWN(i) * power_of_two(shift / 2)')}
    ${CLOSE}
  }`,
);

export function smallCholesky(task: Task, a: Members, l: Members): boolean {
  const room = roomFor(task, a.rows, a.cols, 1);
  if (!room) return false;
  launchTeams(
    task,
    choleskyKernel(task.precision, room),
    { room, team: a.cols, a, part: 'lower' },
    matrixArguments(l),
  );
  return true;
}

const luKernel = template<Room>(
  'small_lu',
  (precision, room) => `${teamCode(precision, room)}
  kernel void small_lu(${TEAM_PARAMETERS}, ${matrixParameters('lu')}, global uint *pivots, uint reports_zero) {
    ${OPEN}${TO_RANGE}${LU_CODE}
    if (failure == 0 && reports_zero) failure = zero_pivot;
    ${storeColumn('lu', 'rows', 'col', 'OWN(i) * power_of_two(i <= col ? shift : 0)')}
    if (is_live && col < steps) pivots[member * steps + col] = swaps[id];
    ${CLOSE}
  }`,
);

export function smallLu(
  task: Task,
  a: Members,
  lu: Members,
  pivots: BufferView,
  reportsZero: boolean,
): boolean {
  const room = roomFor(task, a.rows, a.cols, 1);
  if (!room) return false;
  const more = [...matrixArguments(lu), pivots, Number(reportsZero)];
  launchTeams(task, luKernel(task.precision, room), { room, team: a.cols, a, part: 'all' }, more);
  return true;
}

const determinantKernel = template<Room>(
  'small_determinant',
  (precision, room) => `${teamCode(precision, room)}${determinantCode(precision)}
  kernel void small_determinant(${TEAM_PARAMETERS}, global element *signs, global real *logarithms) {
    ${OPEN}${TO_RANGE}${LU_CODE}
    if (is_live && col == 0) {
      Product product = { from_real(1), (int)rows * shift };
      for (uint k = 0; k < rows; k++) product = times_pivot(product, ANY(k, k), swaps[base + k] != k);
      store_determinant(product, signs + member, logarithms + member);
      status[member] = failure != 0 || is_finite(product.mantissa) ? failure : OVERFLOWED;
    }
  }`,
);

export function smallDeterminants(task: Task, a: Members, { signs, logarithms }: Determinants): boolean {
  const room = roomFor(task, a.rows, a.cols, 1);
  if (!room) return false;
  launchTeams(task, determinantKernel(task.precision, room), { room, team: a.cols, a, part: 'all' }, [
    signs,
    logarithms,
  ]);
  return true;
}

/** Reflectors stay unscaled where they were found, so a step takes one barrier. Then each column of Q is on its own. */
const qrKernel = template<Room>(
  'small_qr',
  (precision, room) => `${teamCode(precision, room)}${REFLECTION_CODE}
  // Adds \`weight\` times the reflector in column k, whose tail is still to be multiplied by \`scale\`.
  void reflect(local value *own, local const value *column, uint k, uint rows, value weight, value scale) {
    own[k * PITCH] += weight;
    weight = multiply(weight, scale);
    #pragma unroll 1
    for (uint i = (k + 1) * PITCH; i < rows * PITCH; i += 2 * PITCH) {
      value upper = multiply_add(column[i], weight, own[i]), lower = multiply_add(column[i + PITCH], weight, own[i + PITCH]);
      own[i] = upper;
      own[i + PITCH] = lower;
    }
  }

  kernel void small_qr(${TEAM_PARAMETERS}, ${matrixParameters('q')}, ${matrixParameters('r')}, uint inner) {
    local value formed[TILE], taus[ITEMS], scales[ITEMS];
    ${OPEN}${scale('own_bits', 'TO_UNIT')}
    value beta = 0;
    for (uint k = 0; k < steps; k++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (col >= k && col < cols) {
        value tails = 0;
        real tail = 0;
        #pragma unroll FEW
        for (uint i = k + 1; i < rows; i++) {
          value x = ANY(i, k);
          tails = multiply_add(conjugate(x), OWN(i), tails);
          tail += squared(x);
        }
        Reflection h = reflection_of(ANY(k, k), tail);
        if (col > k) reflect(tile + id, tile + base + k, k, rows, -weight_of(h, OWN(k), tails), h.scale);
        else { beta = h.beta; taus[id] = h.tau; scales[id] = h.scale; }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (col < cols) ${storeColumn('r', 'inner', 'col', '(i < col ? OWN(i) : i == col ? beta : from_real(0)) * power_of_two(shift)')}

    if (is_live && col < inner) {
      for (uint i = 0; i <= rows; i++) formed[i * PITCH + id] = from_real(i == col ? 1 : 0);
      for (uint k = steps; k-- > 0;) {
        if (k > col) continue;
        value tails = 0, scale = scales[base + k];
        #pragma unroll FEW
        for (uint i = k + 1; i < rows; i++) tails = multiply_add(conjugate(ANY(i, k)), formed[i * PITCH + id], tails);
        value product = multiply_add(conjugate(scale), tails, formed[k * PITCH + id]);
        reflect(formed + id, tile + base + k, k, rows, -multiply(taus[base + k], product), scale);
      }
      ${storeColumn('q', 'rows', 'col', 'formed[i * PITCH + id]')}
    }
    ${CLOSE}
  }`,
);

export function smallQr(task: Task, a: Members, q: Members, r: Members): boolean {
  const team = Math.max(a.cols, q.cols);
  const room = roomFor(task, a.rows, team, 2);
  if (!room) return false;
  const more = [...matrixArguments(q), ...matrixArguments(r), q.cols];
  launchTeams(task, qrKernel(task.precision, room), { room, team, a, part: 'all' }, more);
  return true;
}
