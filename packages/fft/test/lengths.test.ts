/** Every length compiles, so a software device takes a few drawn ones. A GPU takes all to 512, as any does with `WARPLINE_SWEEP=full`. */
import fc from 'fast-check';
import { it } from 'vitest';
import { draws, DRIVERS, onEach } from '../../array/test/drivers.js';
import { lengths } from '../../array/test/host.js';
import { checkCall } from './reference.js';

const FULL = process.env.WARPLINE_SWEEP === 'full';
/** Five, so that each routine meets each kind of length. */
const NAMES = ['fft', 'rfft', 'irfft', 'ifft', 'rfft'];
const DTYPES = { f32: 'c64', f64: 'c128' };
/** Calls that compile side by side. */
const TOGETHER = 8;

function callOf(name, real, n, batch) {
  const shape = [batch, name === 'irfft' ? Math.floor(n / 2) + 1 : n];
  return { name, dtype: name === 'rfft' ? real : DTYPES[real], shape, options: { n } };
}

async function checkAll(device, calls) {
  while (calls.length > 0)
    await Promise.all(calls.splice(0, TOGETHER).map((call) => checkCall(device, call)));
}

function largestPrimeOf(length) {
  for (let prime = 2; prime * prime <= length; prime++)
    if (length % prime === 0) return largestPrimeOf(length / prime);
  return length;
}

/** In turn: any length, a prime, and one with small factors. Each is the nearest below a drawn number. */
function drawLengths(count, least, most) {
  const kinds = [() => true, (n) => largestPrimeOf(n) === n, (n) => largestPrimeOf(n) <= 13];
  return fc.sample(lengths(least, most), draws(count)).map((n, at) => {
    while (!kinds[at % kinds.length](n)) n--;
    return n;
  });
}

await onEach(DRIVERS, (fixture) => {
  const isGpu = () => fixture.device.info.kind === 'gpu';
  const isEmulated = (real) => real === 'f64' && !fixture.device.info.features.includes('f64');
  const isQuick = () => fixture.device.info.driver === 'cpu';

  for (const real of ['f32', 'f64']) {
    it(`short transforms in ${real} are within the bound`, { timeout: 3_600_000 }, () => {
      const all = Array.from({ length: 512 }, (_, at) => at + 1);
      const count = isGpu() ? 6 : isQuick() ? 3 : 1;
      const few = drawLengths(count, 2, isEmulated(real) && !isGpu() ? 16 : 512);
      const calls = (FULL || (isGpu() && !isEmulated(real)) ? all : few).flatMap((n, at) =>
        (FULL ? NAMES.slice(0, 3) : [NAMES[at % NAMES.length]]).map((name) => callOf(name, real, n, 3)),
      );
      return checkAll(fixture.device, calls);
    });

    it(`longer transforms in ${real} are within the bound`, { timeout: 3_600_000 }, async ({ skip }) => {
      skip(!FULL && !isGpu() && !isQuick(), 'the known pitfalls stand for them on a slow compiler');
      const isWhole = FULL || (isGpu() && !isEmulated(real));
      const chosen = drawLengths(isWhole ? 12 : isEmulated(real) ? 2 : 3, 513, isWhole ? 2 ** 24 : 2 ** 17);
      for (const [at, n] of chosen.entries())
        await checkCall(fixture.device, callOf(NAMES[at % NAMES.length], real, n, n > 2 ** 18 ? 1 : 2));
    });
  }

  it.for([
    ['twiddles stay accurate', 2 ** 22],
    ['the squares in a chirp pass 32 bits', 1_000_003],
  ])('%s at the length %d', ([, n]) => checkCall(fixture.device, callOf('fft', 'f32', n, 1)));
});
