/**
 * The root of a secular equation 1 + Σ z²/gap(pole, root) = 0 that lies above a pole. It is kept as a shift from the nearer
 * pole, so that its distance from every pole is known to full relative accuracy.
 *
 * Needs `gap`, `FIELD`, `EACH` and `team_sum`. Poles differ by a quarter of the roundoff or not at all, and weights
 * are 0 or at least the roundoff, which keeps everything here within the range of a float.
 */
export const SECULAR_CODE = `
    typedef struct { real origin, shift; } Root;

    // Every second step from here on halves the bracket's logarithm, so the cap is never what ends the search.
    enum { FREE_STEPS = 10, MOST_STEPS = FREE_STEPS + 2 * (DIGITS + 12) };

    // The pole above is FAR if there is none. The weight is the sum of all z².
    Root root_above(global real *state, Merge merge, real pole, real above, real weight) {
      real width = gap(above, pole), origin = pole, direction = 1;
      real x = above == FAR ? weight : width / 2, high = x, low = ROUNDOFF * ROUNDOFF * fmin(width, (real)1) / 16;
      for (uint step = 0; step < MOST_STEPS; step++) {
        // The sums and slopes of the poles behind and ahead, times powers of x that keep each term under z².
        real behind = 0, behind_slope = 0, ahead = 0, ahead_slope = 0;
        EACH(i) {
          real z = FIELD(WEIGHT, i), ratio = x / (direction * gap(FIELD(POLE, i), origin) - x);
          real back = ratio < 0 ? ratio * z : 0, forth = ratio < 0 ? 0 : ratio * z;
          behind = mad(back, z, behind);
          behind_slope = mad(back, back, behind_slope);
          ahead = mad(forth, z, ahead);
          ahead_slope = mad(forth, forth, ahead_slope);
        }
        behind = team_sum(behind), behind_slope = team_sum(behind_slope);
        ahead = team_sum(ahead), ahead_slope = team_sum(ahead_slope);
        real rest = direction * x + ahead, residual = rest + behind;
        if (fabs(residual) <= 2 * ROUNDOFF * (x + ahead - behind)) break;
        if (step == 0 && residual < 0 && above != FAR) {
          origin = above;
          direction = -1;
          continue;
        }
        if (residual > 0) high = x;
        else low = x;

        // Each side is modelled by its nearest pole and a constant. Then x grows by the root y of ay² + by − c.
        real reach = above == FAR ? 0 : x / (width - x), level = rest + (behind + behind_slope);
        real a = ahead_slope - level * reach, b = level * (1 + reach) + behind_slope * reach - ahead_slope;
        real c = behind_slope * (1 + reach), radical = sqrt(fmax(b * b + 4 * a * c, (real)0));
        real over = b >= 0 ? 2 * c : radical - b, under = b >= 0 ? b + radical : 2 * a;
        real next = under > 0 ? x * (over / under) : 0;
        // The model's error is the square of the step.
        if (fabs(next - x) <= x * ROOT_OF_ROUNDOFF / 2) {
          x = clamp(next, low, high);
          break;
        }
        if (high - low <= 8 * ROUNDOFF * high) break;
        bool trusted = next > low && next < high && (step < FREE_STEPS || step % 2 == 1);
        x = trusted ? next : high > 2 * low ? sqrt(low) * sqrt(high) : (low + high) / 2;
      }
      Root root = { origin, direction * x };
      return root;
    }`;
