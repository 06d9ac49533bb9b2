import type { DeviceName } from '../protocol.js';
import { nameOf, open } from './devices.js';
import type { Draft } from './draft.js';
import { report } from './reports.js';

export async function runScript(draft: Draft, name: DeviceName): Promise<void> {
  const device = await open(name);
  const start = performance.now();
  await draft.run(device);
  // Scripts written for Node end by closing their device.
  await device.sync().catch((error: Error & { code?: string }) => {
    if (error.code !== 'disposed') throw error;
  });
  const elapsed = (performance.now() - start).toFixed(0);
  report({
    kind: 'status',
    text: `Ran the script in ${elapsed} ms on ${nameOf(device)}, compiling included.`,
  });
}
