import { describeDevice } from '@warpline/conformance';
import { webgpu } from '@warpline/driver-webgpu';
import { expect, it } from 'vitest';
import { paced } from '../src/dawn-polling.js';
import { requestNativeDevice } from './native-device.js';

/** The change in the numbers of pending timers and immediates. */
function scheduledBy(calls) {
  const count = (kind) => process.getActiveResourcesInfo().filter((each) => each === kind).length;
  const [timers, immediates] = ['Timeout', 'Immediate'].map(count);
  calls();
  return { timers: count('Timeout') - timers, immediates: count('Immediate') - immediates };
}

await describeDevice(webgpu(), () => {
  it('Dawn sleeps while nothing is urgent, and wakes for a call that is', async () => {
    const { queue } = await requestNativeDevice();
    // Dawn has one last look after opening a device.
    await new Promise(setImmediate);
    const waits = [];
    const wait = (urgent) => scheduledBy(() => waits.push(paced(urgent, () => queue.onSubmittedWorkDone())));
    expect(wait(0)).toEqual({ timers: 1, immediates: 0 });
    expect(wait(10)).toEqual({ timers: -1, immediates: 1 });
    await Promise.all(waits);
  });
});

it("leaves the program's own setImmediate in place, also when a call throws", () => {
  const own = setImmediate;
  expect(() => paced(0, () => JSON.parse(''))).toThrow(SyntaxError);
  expect(setImmediate).toBe(own);
});
