// Terminates a worker while a thread of that worker's is loading koffi.
import { BroadcastChannel, isMainThread, Worker } from 'node:worker_threads';
import { callOnThread } from '@warpline/ffi/unstable';

if (isMainThread) {
  const worker = new Worker(import.meta.filename);
  const channel = new BroadcastChannel('loading');
  channel.onmessage = () => worker.terminate().then(() => channel.close());
} else {
  await callOnThread();
}
