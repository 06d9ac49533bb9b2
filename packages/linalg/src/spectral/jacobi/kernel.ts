/**
 * Jacobi's methods for matrices that fit in local memory: two-sided for eigenvalues, and one-sided for singular values. A
 * team of work-items takes a member, with one for each pair of columns in a round, or one for them all.
 *
 * A member's columns lie `pitch` apart. Each holds the matrix's column, padded with zeros to `height`, and then that of
 * the product of the rotations. After them come the values, and then their order.
 */
import { repeat, template } from '@warpline/kit';
import { matrixParameters } from '../../frame/views.js';
import { arithmeticCode } from '../arithmetic.js';

interface Form {
  readonly hermitian: boolean;
  readonly items: number;
}

/** Of a GPU's local memory. */
export const BANKS = 32;

const ROTATIONS = `
    // The cosine is 1 − versine, so that a small rotation rounds once. Shift is what moves along the diagonal.
    typedef struct { value sine; real versine, shift; } Rotation;

    // The smaller one that makes a Hermitian 2×2 matrix diagonal.
    Rotation rotation_of(real first, real second, value above) {
      real mean_gap = (second - first) / 2, unit = 1 / fmax(fabs(mean_gap), magnitude(above));
      real gap = mean_gap * unit;
      value corner = above * unit, tangent = corner / (gap + copysign(sqrt(gap * gap + squared(corner)), gap));
      real secant = sqrt(1 + squared(tangent));
      Rotation rotation = { tangent / secant, squared(tangent) / (secant * (1 + secant)), real_product(tangent, above) };
      return rotation;
    }

    // Flipped, it does the same from the other line's side.
    void rotate_lines(local value *first, local value *second, bool flips, uint step, uint length, value sine, real versine) {
      local value *p = flips ? second : first, *q = flips ? first : second;
      if (flips) sine = -conjugate(sine);
      for (uint i = 0; i < length * step; i += 4 * step) {
        ${repeat(4, (k) => `value p${k} = p[i + ${k} * step], q${k} = q[i + ${k} * step];`)}
        ${repeat(
          4,
          (k) => `p[i + ${k} * step] = p${k} - multiply_add(conjugate(sine), q${k}, versine * p${k});
        q[i + ${k} * step] = q${k} + multiply_add(sine, p${k}, -versine * q${k});`,
        )}
      }
    }`;

const TWO_SIDED = {
  rotate: `
          real first = 0, second = 0;
          Rotation rotation = { 0, 0, 0 };
          if (rotates) {
            first = real_part(own[p * pitch + p]), second = real_part(own[q * pitch + q]);
            value above = (own[q * pitch + p] + conjugate(own[p * pitch + q])) / 2;
            rotates = squared(above) > fmax(ROUNDOFF * ROUNDOFF * fabs(first * second), NEGLIGIBLE);
            if (rotates) {
              rotation = rotation_of(first, second, above);
              rotate_lines(own + p * pitch, own + q * pitch, flips, 1, pitch - 1, rotation.sine, rotation.versine);
              moved = true;
            }
          }
          WAIT;
          if (rotates) {
            rotate_lines(own + p, own + q, flips, pitch, height, conjugate(rotation.sine), rotation.versine);
            own[p * pitch + p] = from_real(first - rotation.shift);
            own[q * pitch + q] = from_real(second + rotation.shift);
            own[p * pitch + q] = own[q * pitch + p] = 0;
          }`,
  measure: 'values[j] = from_real(real_part(own[j * pitch + j]));',
  finish: 'WAIT;',
};

const ONE_SIDED = {
  rotate: `
          if (rotates) {
            real first = 0, second = 0;
            value above = 0;
            uint early = flips ? q : p, late = flips ? p : q;
            for (uint i = 0; i < height; i += 4) {
              #pragma unroll
              for (uint k = 0; k < 4; k++) {
                value x = own[early * pitch + i + k], y = own[late * pitch + i + k];
                first += squared(x);
                second += squared(y);
                above = multiply_add(conjugate(x), y, above);
              }
            }
            if (flips) {
              real other = first;
              first = second, second = other, above = conjugate(above);
            }
            real noise = ROUNDOFF * sqrt(first) * sqrt(second);
            if (fmin(first, second) > NEGLIGIBLE && magnitude(above) > noise) {
              Rotation rotation = rotation_of(first, second, above);
              rotate_lines(own + p * pitch, own + q * pitch, flips, 1, pitch - 1, rotation.sine, rotation.versine);
              // Rounding alone could keep up smaller rotations for ever. Where equal terms all round one way, the sum is
              // off by up to its rows times the noise, which late sweeps come to allow.
              moved |= magnitude(above) > (8 + (max(sweep, 12u) - 12) * rows / 8) * noise;
            }
          }`,
  measure: 'values[j] = from_real(normalise(own + j * pitch, rows, 2 * NEGLIGIBLE));',
  finish: `
      if (live && lane == 0) {
        for (uint j = 0; j < left_cols; j++)
          if (j >= cols || squared(values[j]) <= 4 * NEGLIGIBLE) complete_basis(own, pitch, rows, left_cols, j);
      }
      WAIT;
      EACH_ELEMENT(rows, left_cols, AT(left, member, i, j) = its[COLUMN(j) * pitch + i];)`,
};

const BASIS = `
    // Gives the column's length. One that is too short to have a direction becomes zeros.
    real normalise(local value *column, uint rows, real least) {
      real sum = 0;
      for (uint i = 0; i < rows; i++) sum += squared(column[i]);
      for (uint i = 0; i < rows; i++) column[i] = sum > least ? column[i] / sqrt(sum) : from_real(0);
      return sqrt(sum);
    }

    // Replaces a column by the axis that the others cover least, made orthogonal to them. They are orthonormal or zero.
    void complete_basis(local value *columns, uint pitch, uint rows, uint cols, uint missing) {
      local value *column = columns + missing * pitch;
      uint axis = 0;
      real least = 2;
      for (uint i = 0; i < rows; i++) {
        column[i] = 0;
        real covered = 0;
        for (uint j = 0; j < cols; j++) covered += squared(columns[j * pitch + i]);
        if (covered < least) least = covered, axis = i;
      }
      column[axis] = from_real(1);
      for (uint turn = 0; turn < 2 * cols; turn++) {
        if (turn % cols == missing) continue;
        local const value *other = columns + turn % cols * pitch;
        value along = 0;
        for (uint i = 0; i < rows; i++) along = multiply_add(conjugate(other[i]), column[i], along);
        for (uint i = 0; i < rows; i++) column[i] -= multiply(along, other[i]);
      }
      normalise(column, rows, 0);
    }`;

/** Of a singular value decomposition it writes conj(V) as `right`, and of an eigenproblem the vectors themselves. */
export const jacobiKernel = template<Form>('jacobi', (precision, { hermitian, items }) => {
  const method = hermitian ? TWO_SIDED : ONE_SIDED;
  return `${arithmeticCode(precision)}${ROTATIONS}${hermitian ? '' : BASIS}
    enum { HERMITIAN = ${Number(hermitian)}, ITEMS = ${items}, MOST_SWEEPS = 60 };
    #define WAIT ${items > 1 ? 'barrier(CLK_LOCAL_MEM_FENCE)' : ''}

    // Of two neighbours one flips, so that between them they are at each column once. The next two go on through the banks.
    #define MEMORY_OF(index) (memory + (index) * stride + (index) / 2 * 2 * team * pitch % ${BANKS})

    // The whole group goes through the elements of its members, in row-major order.
    #define EACH_ELEMENT(rows, cols, ...) \\
      for (uint flat = id; flat < members * (rows) * (cols); flat += ITEMS) { \\
        uint line = flat / (cols), j = flat % (cols), i = line % (rows), member = base + line / (rows); \\
        local value *its = MEMORY_OF(line / (rows)); \\
        __VA_ARGS__ \\
      }
    #define COLUMN(j) ((j) < cols ? (uint)real_part(its[values_at + cols + (j)]) : (j))

    kernel void jacobi(${matrixParameters('a')}, uint count, uint rows, uint cols,
        local value *memory, uint most_members, uint team, uint pitch, uint values_at, uint stride,
        global real *results, int4 results_at, ${hermitian ? '' : `${matrixParameters('left')}, uint left_cols,`}
        ${matrixParameters('right')}, uint right_cols, global int *status) {
      local uint shared[ITEMS];
      uint id = get_local_id(0), base = get_group_id(0) * most_members, members = min(most_members, count - base);
      uint lane = id % team, leader = id - lane, height = (rows + 3) / 4 * 4;
      bool live = id / team < members, flips = ITEMS > 1 && id / team % 2;
      local value *own = MEMORY_OF(live ? id / team : 0), *values = own + values_at;

      for (uint at = id; at < members * stride; at += ITEMS) memory[at] = 0;
      WAIT;
      EACH_ELEMENT(rows, cols, if (!HERMITIAN || i >= j) {
        value x = AT(a, member, i, j);
        if (HERMITIAN && i == j) x = from_real(real_part(x));
        if (!is_finite(x)) report(status + member, NOT_FINITE), x = 0;
        if (HERMITIAN) its[i * pitch + j] = conjugate(x);
        its[j * pitch + i] = x;
        if (i == j && right_cols > 0) its[j * pitch + height + j] = from_real(1);
      })
      WAIT;
      uint largest = 0;
      for (uint j = lane; live && j < cols; j += team)
        for (uint i = 0; i < rows; i++) largest = max(largest, size_bits(own[j * pitch + i]));
      shared[id] = largest;
      WAIT;
      for (uint each = 0; live && each < team; each++) largest = max(largest, shared[leader + each]);
      int shift = shift_for(largest, TO_UNIT);
      for (uint j = lane; live && j < cols; j += team)
        for (uint i = 0; i < rows; i++) own[j * pitch + i] = shifted(own[j * pitch + i], -shift);
      WAIT;

      // In each round the columns that are equally far to either side of one are paired. It sits out, or takes the last.
      uint ring = (cols - 1) | 1, turns = cols / 2 / team;
      bool unsettled = live;
      for (uint sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        bool moved = false;
        for (uint centre = 0; centre < ring; centre++) for (uint turn = 0; turn < turns; turn++) {
          uint reach = turn * team + lane + cols % 2, p = centre + reach, q = centre + ring - reach;
          p -= p >= ring ? ring : 0;
          q = reach == 0 ? ring : q >= ring ? q - ring : q;
          bool rotates = unsettled;
          ${method.rotate}
          WAIT;
        }
        shared[id] = moved;
        WAIT;
        bool any_moved = unsettled = false;
        for (uint each = 0; each < ITEMS; each++) {
          any_moved |= shared[each];
          unsettled |= shared[each] && each - leader < team;
        }
        WAIT;
        if (!any_moved) break;
      }
      if (unsettled) report(status + base + id / team, NOT_CONVERGED);

      for (uint j = lane; live && j < cols; j += team) ${method.measure}
      WAIT;
      for (uint j = lane; live && j < cols; j += team) {
        real found = real_part(values[j]);
        uint place = 0;
        for (uint i = 0; i < cols; i++) {
          real other = real_part(values[i]);
          place += other == found ? i < j : (other < found) == HERMITIAN;
        }
        values[cols + place] = from_real(j);
        value result = shifted(values[j], shift);
        if (!is_finite(result)) report(status + base + id / team, OVERFLOWED);
        AT(results, base + id / team, place, 0) = real_part(result);
      }
      ${method.finish}
      EACH_ELEMENT(cols, right_cols, AT(right, member, i, j) = conjugate_if(!HERMITIAN, its[COLUMN(j) * pitch + height + i]);)
    }`;
});
