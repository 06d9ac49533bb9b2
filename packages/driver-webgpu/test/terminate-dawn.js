// Terminates a worker that is calling Dawn. Node aborts with "FATAL ERROR: ... napi_throw".
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

if (isMainThread) {
  const worker = new Worker(import.meta.filename);
  worker.once('message', () => worker.terminate());
} else {
  const { create } = await import('webgpu');
  const gpu = (globalThis.keptAlive = create([]));
  const device = await (await gpu.requestAdapter()).requestDevice();
  for (let calls = 0; ; calls++) {
    device.createCommandEncoder().finish();
    if (calls === 1000) parentPort.postMessage('busy');
  }
}
