/** Each call that core makes of a real driver fails in turn, under a kernel and a replayed GEMM on two streams. */
import { createBlas, matrix } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { defineProgram, openDevice, WarplineError } from '@warpline/core';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { withLedger } from './pitfalls/ledger.js';
import { override, withDevice } from './with-device.js';

const twice = defineProgram('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }').createKernel(
  'twice',
);
const RIGHT = [20, 44, 44, 100];
const CODES = { allocate: 'out-of-memory', compile: 'compile', launch: 'limit', fence: 'kernel-fault' };

async function scenario(driver) {
  const device = await openDevice([driver], { select: driver.name });
  try {
    const other = device.createStream();
    const [x, y] = [device.upload(Float32Array.of(1, 2, 3, 4)), device.alloc('f32', 4)];
    other.waitFor(device.stream.launch(twice, { global: 4 }, [x]).record());
    const a = matrix(x, { rows: 2, cols: 2 });
    const product = other.capture(() => {
      createBlas(other.fill(y, 0)).gemm({ a, b: a.T, c: matrix(y, { rows: 2, cols: 2 }) });
    });
    x.dispose();
    other.replay(product).replay(product);
    const values = await other.read(y);
    await device.sync();
    return [...values];
  } finally {
    await device.close();
  }
}

/** `strike` runs at the call numbered `turn` among those of one kind, and may throw. */
function striking(driver, kind, turn, strike) {
  const seen = { calls: 0 };
  let lose;
  const before = (call) => call === kind && ++seen.calls === turn && strike(lose);
  const faulty = withDevice(driver, (device, onLost) => {
    lose = onLost;
    return {
      allocate: (...args) => (before('allocate'), device.allocate(...args)),
      compile: async (...args) => (before('compile'), device.compile(...args)),
      createQueue() {
        const queue = device.createQueue();
        return override(queue, {
          launch: (...args) => (before('launch'), queue.launch(...args)),
          fence: () => queue.fence().then(() => void before('fence')),
        });
      },
    };
  });
  return { faulty, seen };
}

const FAULTS = Object.keys(CODES).flatMap((kind) => [
  [kind, CODES[kind]],
  [kind, 'device-lost'],
]);

for (const driver of DRIVERS) {
  await describeDevice(driver, () => {
    it.each(FAULTS)('each %s in turn ends in %s or the right data, and leaks nothing', async (kind, code) => {
      const strike = (lose) => {
        if (code !== 'device-lost') throw new WarplineError(code, 'injected');
        lose(new Error('injected'));
      };
      const outcomes = [];
      for (let turn = 1; ; turn++) {
        const { driver: counted, held } = withLedger(driver);
        const { faulty, seen } = striking(counted, kind, turn, strike);
        const outcome = await scenario(faulty).catch((error) =>
          error instanceof WarplineError ? error.code : error,
        );
        expect(held, `turn ${turn}`).toEqual({ bytes: 0, memories: 0, kernels: 0, queues: 0, markers: 0 });
        if (seen.calls < turn) {
          expect(outcome).toEqual(RIGHT);
          break;
        }
        expect([code, RIGHT], `turn ${turn}`).toContainEqual(outcome);
        outcomes.push(outcome);
      }
      // Core tries an allocation again, so one failure may go unseen.
      if (code === 'out-of-memory') expect(outcomes.length).toBeGreaterThan(0);
      else expect(outcomes).toContain(code);
    });
  });
}
