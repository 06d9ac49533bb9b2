/** What every driver must get right in Node's worker threads. */
import { expect, it } from 'vitest';
import { preamble, runScript } from './child-program.js';

/** Starts four workers that open a device at the same moment, run `body`, and may `report`. */
const fourWorkers = (driver, body) => {
  const worker = `(async () => {
    const { parentPort, workerData: arrivals } = await import('node:worker_threads');
    const report = (value) => parentPort.postMessage(value);
    await import('@warpline/driver-${driver}');
    Atomics.add(arrivals, 0, 1);
    while (Atomics.load(arrivals, 0) < 4);
    ${preamble(driver)}
    const step = () => device.stream.launch(churn, { global: 1 }, [state, 1]).read(state);
    ${body}
  })()`;
  return `
    const { Worker } = await import('node:worker_threads');
    const { once } = await import('node:events');
    const options = { eval: true, execArgv: [], workerData: new Int32Array(new SharedArrayBuffer(4)) };
    const workers = [0, 1, 2, 3].map(() => new Worker(${JSON.stringify(worker)}, options));`;
};

export function declareWorkerRules(driver, { survivesBusyTermination = true } = {}) {
  it('opens in four workers at once, which can be terminated once they have closed it', async () => {
    const script = `
      ${fourWorkers(driver, 'const [x] = await step(); await device.close({ abort: true }); report(x);')}
      const results = workers.map((worker) => once(worker, 'message').finally(() => worker.terminate()));
      console.log((await Promise.all(results)).join());`;
    expect(await runScript(script)).toBe(Array(4).fill(1013904223).join());
  });

  if (!survivesBusyTermination) return;
  it('survives the termination of workers that are compiling or launching', async () => {
    const script = `
      ${fourWorkers(driver, 'for (let steps = 0; ; await step()) report(steps++);')}
      const exits = workers.map((worker, index) => {
        worker.on('message', (steps) => steps === index ** 4 && worker.terminate());
        return once(worker, 'exit');
      });
      console.log((await Promise.all(exits)).join());`;
    expect(await runScript(script)).toBe('1,1,1,1');
  });
}
