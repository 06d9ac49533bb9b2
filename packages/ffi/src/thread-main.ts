/** The program of a worker thread: it makes the calls that it is sent, and answers with their status. */
import { parentPort, workerData } from 'node:worker_threads';
import koffi from 'koffi';
import { announceStart } from './thread-start.js';
import type { Call, ThreadData } from './threads.js';

// Koffi runs C on a stack of its own, and compilers recurse as deep as the source nests. This is its most.
koffi.config({ sync_stack_size: 16 * 2 ** 20 });

const { busyFlag, semaphore } = workerData as ThreadData;
const functions = new Map<string, (...parameters: unknown[]) => number>();

function run(calls: readonly Call[]): number {
  for (const { library, declaration, parameters } of calls) {
    const key = `${library} ${declaration}`;
    if (!functions.has(key)) functions.set(key, koffi.load(library).func(declaration));
    const status = functions.get(key)!(...parameters);
    if (status !== 0) return status;
  }
  return 0;
}

parentPort!.on('message', (calls: readonly Call[]) => {
  let status: number;
  try {
    status = run(calls);
  } finally {
    // Before the answer, after which the parent may raise the flag again.
    Atomics.store(busyFlag, 0, 0);
    Atomics.notify(busyFlag, 0);
  }
  parentPort!.postMessage(status);
});
announceStart(semaphore);
