/** Each call that core makes of a real driver fails in turn, under a kernel and a replayed GEMM, and under the libraries. */
import { array, map, sum } from '@warpline/array';
import { createBlas, matrix } from '@warpline/blas';
import { describeDevice } from '@warpline/conformance';
import { defineProgram, openDevice, WarplineError } from '@warpline/core';
import { rfft } from '@warpline/fft';
import { solve } from '@warpline/linalg';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';
import { withLedger } from './pitfalls/ledger.js';
import { override, withDevice } from './with-device.js';

const twice = defineProgram('kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }').createKernel(
  'twice',
);
const CODES = { allocate: 'out-of-memory', compile: 'compile', launch: 'limit', fence: 'kernel-fault' };

function onTwoStreams(device) {
  const other = device.createStream();
  const [x, y] = [device.upload(Float32Array.of(1, 2, 3, 4)), device.alloc('f32', 4)];
  other.waitFor(device.stream.launch(twice, { global: 4 }, [x]).record());
  const a = matrix(x, { rows: 2, cols: 2 });
  const product = other.capture(() => {
    createBlas(other.fill(y, 0)).gemm({ a, b: a.T, c: matrix(y, { rows: 2, cols: 2 }) });
  });
  x.dispose();
  return other.replay(product).replay(product).read(y);
}

async function onArrays(device) {
  const a = array(device, Float32Array.of(0, 2, 4, 0), [2, 2]);
  const x = await solve(
    a,
    map((total) => total + 4, [sum(a, { axis: 1 })]),
  );
  return rfft(x).read();
}

async function scenario(driver, work) {
  const device = await openDevice([driver], { select: driver.name });
  try {
    const values = await work(device);
    await device.sync();
    return [...values].map((value) => Math.round(1000 * value) / 1000 + 0);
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
  // What the libraries do about a failure does not depend on the driver, and each turn compiles their kernels again.
  const works = [
    [onTwoStreams, [20, 44, 44, 100]],
    ...(driver === DRIVERS[0] ? [[onArrays, [5, 0, -1, 0]]] : []),
  ];
  const cases = works.flatMap(([work, right]) => FAULTS.map((fault) => [work.name, ...fault, work, right]));
  await describeDevice(driver, () => {
    it.each(cases)(
      '%s: each %s in turn ends in %s or the right data, and leaks nothing',
      async (_, kind, code, work, right) => {
        const strike = (lose) => {
          if (code !== 'device-lost') throw new WarplineError(code, 'injected');
          lose(new Error('injected'));
        };
        const outcomes = [];
        for (let turn = 1; ; turn++) {
          const { driver: counted, held } = withLedger(driver);
          const { faulty, seen } = striking(counted, kind, turn, strike);
          const outcome = await scenario(faulty, work).catch((error) =>
            error instanceof WarplineError ? error.code : error,
          );
          expect(held, `turn ${turn}`).toEqual({ bytes: 0, memories: 0, kernels: 0, queues: 0, markers: 0 });
          if (seen.calls < turn) {
            expect(outcome).toEqual(right);
            break;
          }
          expect([code, right], `turn ${turn}`).toContainEqual(outcome);
          outcomes.push(outcome);
        }
        // Core tries an allocation again, so one failure may go unseen.
        if (code === 'out-of-memory') expect(outcomes.length).toBeGreaterThan(0);
        else expect(outcomes).toContain(code);
      },
    );
  });
}
