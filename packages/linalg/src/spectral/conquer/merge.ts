/**
 * Joins the decompositions of two halves of a block. Each phase does the work of one index, and needs the last phase of
 * the whole block. Nothing is compacted or counted.
 *
 * A tridiagonal block is its halves plus a term of rank one: D + zzᵀ in their bases. A bidiagonal block has one column
 * more than it has rows, and its null vector comes last. The row between its halves is zᵀ in their bases, and meets the
 * first half's null vector in a pole at 0. So both lead to one secular equation, in the values or in their squares.
 *
 * Poles are rounded to a grid finer than the roundoff, so that they are either well apart or equal. Of equal poles the first
 * has a root, and the others have vectors orthogonal to z, which are known in closed form.
 */
import type { Precision } from '@warpline/kit';
import { digitsOf, powerOfTwo } from '../arithmetic.js';
import { SECULAR_CODE } from './secular.js';
import { TREE_CODE } from './tree.js';

/** The vectors of a member's state. */
export const FIELDS = [
  // Sorted within each block, with the first and last entries of the right vectors.
  ...['VALUE', 'FIRST', 'LAST'],
  // From `deflate`: the equation, and the block's first and last rows in its halves' bases.
  ...['POLE', 'WEIGHT', 'TOP', 'BOTTOM'],
  // From `solve`: the value; the root, if any; z over the norm of all at its pole, and the norm of those before it.
  ...['UNSORTED', 'ORIGIN', 'SHIFT', 'SHARE', 'BEFORE'],
  // From `recompute`, and from `arrange`: what normalises each vector, and which goes in each place.
  ...['EXACT_WEIGHT', 'RIGHT_SCALE', 'LEFT_SCALE', 'SOURCE'],
];

export interface MergeForm {
  readonly bidiagonal: boolean;
  /** The work-items that share an index: 1, or a subgroup. */
  readonly team: number;
}

const ALONE = `
    #define LANE 0
    real team_sum(real x) { return x; }
    real team_least(real x) { return x; }
    real team_product(real x) { return x; }`;

const TOGETHER = `
    #define LANE get_local_id(0)
    real team_sum(real x) { return sub_group_reduce_add(x); }
    real team_least(real x) { return sub_group_reduce_min(x); }
    real team_product(real x) {
      for (uint reach = TEAM / 2; reach > 0; reach /= 2) x *= sub_group_shuffle_xor(x, reach);
      return x;
    }`;

export function mergeCode(precision: Precision, { bidiagonal, team }: MergeForm): string {
  const digits = digitsOf(precision);
  return `${TREE_CODE}
    enum { ${FIELDS.join(', ')}, FIELD_COUNT };
    enum { BIDIAGONAL = ${Number(bidiagonal)}, TEAM = ${team}, DIGITS = ${digits} };
    #define ROUNDOFF ${powerOfTwo(precision, -digits)}
    #define ROOT_OF_ROUNDOFF ${powerOfTwo(precision, -Math.ceil(digits / 2))}
    // The pole of an index with no weight.
    #define FAR ((real)1024)
    #define FIELD(name, i) state[name * merge.size + (i)]
    #define EACH(i) for (uint i = merge.start + LANE; i < merge.end; i += TEAM)
    ${team > 1 ? TOGETHER : ALONE}

    // The pivot is the last index of the first half.
    typedef struct { uint size, start, pivot, end; bool has_first, has_second; } Merge;

    Merge merge_of(uint i, uint eighths, uint size) {
      Block block = block_of(i, eighths, size);
      Merge merge = { size, block.start, block.middle - 1, block.end, block.middle > block.start, block.middle < block.end };
      return merge;
    }

    real gap(real a, real b) { return BIDIAGONAL ? (a - b) * (a + b) : a - b; }
    // In an order that begins at the pivot.
    bool precedes(Merge merge, uint i, uint j) { return i - merge.pivot < j - merge.pivot; }
    ${SECULAR_CODE}

    // What joins the halves, times a power of two that brings the block's norm near 1. The band is 0, d₀, e₀, d₁, ...
    typedef struct { real scale, before, after; } Joint;

    Joint joint_of(global const real *band, global real *state, Merge merge) {
      Joint joint = { 1, 0, 0 };
      if (!merge.has_first || !merge.has_second) return joint;
      real after = band[2 * merge.pivot + 2], before = BIDIAGONAL ? band[2 * merge.pivot + 1] : 2 * after;
      real largest = fmax(fmax(fabs(before), fabs(after)), ${powerOfTwo(precision, digits === 24 ? -100 : -900)});
      largest = fmax(largest, fmax(fabs(FIELD(VALUE, merge.start)), fabs(FIELD(VALUE, merge.pivot))));
      largest = fmax(largest, fmax(fabs(FIELD(VALUE, merge.pivot + 1)), fabs(FIELD(VALUE, merge.end - 1))));
      joint.scale = ldexp((real)1, -1 - ilogb(largest));
      joint.before = BIDIAGONAL ? before * joint.scale : sqrt(fabs(after) * joint.scale);
      joint.after = BIDIAGONAL ? after * joint.scale : copysign(joint.before, after);
      return joint;
    }

    void deflate(global const real *band, global real *state, Merge merge, uint i) {
      Joint joint = joint_of(band, state, merge);
      bool is_first = merge.has_first && i <= merge.pivot;
      real z = is_first ? joint.before * FIELD(LAST, i) : joint.after * FIELD(FIRST, i);
      bool counts = fabs(z) * (BIDIAGONAL ? 1 : joint.before) >= ROUNDOFF;
      if (BIDIAGONAL && i == merge.pivot && merge.has_second && !counts) z = ROUNDOFF, counts = true;
      if (LANE > 0) return;
      FIELD(POLE, i) = counts ? rint(FIELD(VALUE, i) * joint.scale * (4 / ROUNDOFF)) * (ROUNDOFF / 4) : FAR;
      FIELD(WEIGHT, i) = counts ? z : 0;
      FIELD(TOP, i) = is_first || !merge.has_first ? FIELD(FIRST, i) : 0;
      FIELD(BOTTOM, i) = !is_first || !merge.has_second ? FIELD(LAST, i) : 0;
    }

    real value_of(Root root) { return BIDIAGONAL ? sqrt(root.origin * root.origin + root.shift) : root.origin + root.shift; }

    void solve(global const real *band, global real *state, Merge merge, uint j) {
      real pole = FIELD(POLE, j), z = FIELD(WEIGHT, j), result = FIELD(VALUE, j), before = 0, share = 0;
      Root root = { 0, 0 };
      if (z != 0) {
        real weight = 0, equal = 0, above = FAR;
        EACH(i) {
          real other = FIELD(POLE, i), square = FIELD(WEIGHT, i) * FIELD(WEIGHT, i);
          weight += square;
          equal += other == pole ? square : 0;
          before += other == pole && precedes(merge, i, j) ? square : 0;
          above = other > pole && other < above ? other : above;
        }
        weight = team_sum(weight), equal = team_sum(equal), before = team_sum(before), above = team_least(above);
        share = z / sqrt(equal);
        if (before == 0) {
          root = root_above(state, merge, pole, above, weight);
          Joint joint = joint_of(band, state, merge);
          result = value_of(root) / joint.scale;
          // The least singular value is in proportion to a weight that had to be raised, so a zero stays zero.
          if (BIDIAGONAL && j == merge.pivot && equal == ROUNDOFF * ROUNDOFF)
            result *= fabs(joint.before * FIELD(LAST, j)) / ROUNDOFF;
        }
      }
      if (LANE > 0) return;
      FIELD(UNSORTED, j) = result;
      FIELD(ORIGIN, j) = root.origin;
      FIELD(SHIFT, j) = root.shift;
      FIELD(SHARE, j) = share;
      FIELD(BEFORE, j) = sqrt(before);
    }

    // Gu and Eisenstat: the z for which the computed roots are exact gives vectors that are orthogonal.
    void recompute(global real *state, Merge merge, uint i) {
      real pole = FIELD(POLE, i), product = 1;
      if (pole != FAR) {
        EACH(j) {
          real shift = FIELD(SHIFT, j), apart = gap(FIELD(POLE, j), pole);
          real factor = (shift - gap(pole, FIELD(ORIGIN, j))) / (apart == 0 ? 1 : apart);
          product *= shift == 0 ? 1 : factor;
        }
        product = team_product(product);
      }
      if (LANE == 0) FIELD(EXACT_WEIGHT, i) = sqrt(product) * FIELD(SHARE, i);
    }

    // One new vector, in the halves' bases and not yet normalised.
    typedef struct { uint index; Root root; real inverse, pole, along, across; } Vector;

    Vector vector_of(global real *state, Merge merge, uint j) {
      Root root = { FIELD(ORIGIN, j), FIELD(SHIFT, j) };
      real before = FIELD(BEFORE, j);
      Vector vector = {
        j, root, BIDIAGONAL && root.shift != 0 ? 1 / value_of(root) : 0, FIELD(POLE, j),
        before > 0 ? -FIELD(WEIGHT, j) / before : 0, before > 0 ? before : 1
      };
      return vector;
    }

    real right_entry(global real *state, Merge merge, Vector vector, uint i) {
      real pole = FIELD(POLE, i), shift = vector.root.shift;
      if (shift != 0) return FIELD(EXACT_WEIGHT, i) * (shift / (gap(pole, vector.root.origin) - shift));
      if (i == vector.index) return vector.across;
      return pole == vector.pole && precedes(merge, i, vector.index) ? vector.along * FIELD(WEIGHT, i) : 0;
    }

    real left_entry(global real *state, Merge merge, Vector vector, uint i, real right) {
      if (vector.root.shift == 0) return vector.pole == 0 ? i == vector.index : right;
      return i == merge.pivot ? -vector.root.shift * vector.inverse : FIELD(POLE, i) * vector.inverse * right;
    }

    void arrange(global real *state, Merge merge, uint j) {
      Vector vector = vector_of(state, merge, j);
      real own = FIELD(UNSORTED, j), right_norm = 0, left_norm = 0, first = 0, last = 0, rank = 0;
      EACH(i) {
        real right = right_entry(state, merge, vector, i), other = FIELD(UNSORTED, i);
        real left = BIDIAGONAL ? left_entry(state, merge, vector, i, right) : 1;
        right_norm = mad(right, right, right_norm);
        left_norm = mad(left, left, left_norm);
        first = mad(FIELD(TOP, i), right, first);
        last = mad(FIELD(BOTTOM, i), right, last);
        rank += (other == own ? i < j : (other > own) == BIDIAGONAL) ? 1 : 0;
      }
      right_norm = sqrt(team_sum(right_norm)), left_norm = sqrt(team_sum(left_norm));
      first = team_sum(first), last = team_sum(last);
      uint place = merge.start + (uint)team_sum(rank);
      if (LANE > 0) return;
      FIELD(VALUE, place) = own;
      FIELD(FIRST, place) = first / right_norm;
      FIELD(LAST, place) = last / right_norm;
      FIELD(RIGHT_SCALE, place) = 1 / right_norm;
      FIELD(LEFT_SCALE, place) = 1 / left_norm;
      FIELD(SOURCE, place) = j;
    }

    // Of the matrix that takes the halves' vectors to the block's.
    real entry_of(global real *state, Merge merge, Vector vector, uint i, uint place, bool is_left) {
      real right = right_entry(state, merge, vector, i);
      if (BIDIAGONAL && is_left) return left_entry(state, merge, vector, i, right) * FIELD(LEFT_SCALE, place);
      return right * FIELD(RIGHT_SCALE, place);
    }`;
}
