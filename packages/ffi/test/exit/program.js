// Exits with 3 while a thread of ours is loading koffi. With the argument `worker`, it does so in a worker.
import process from 'node:process';
import { BroadcastChannel, isMainThread, Worker } from 'node:worker_threads';
import { callOnThread } from '@warpline/ffi/unstable';

if (isMainThread && process.argv[2] === 'worker') {
  new Worker(import.meta.filename).on('exit', (code) => (process.exitCode = code));
} else {
  new BroadcastChannel('loading').onmessage = () => process.exit(3);
  void callOnThread();
}
