/** In a process of its own, so that nothing but the loop can make the collector run. */
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { DRIVERS } from './drivers.js';

const TURNS = Number(process.env.WARPLINE_FORGOTTEN_TURNS ?? 300);

const LOOP = `
  import { openDevice } from '@warpline/core';
  const [name, options, turns, wait] = JSON.parse(process.argv[1]);
  const device = await openDevice([(await import('@warpline/driver-' + name))[name](options)], { select: name });
  const kernel = device.createProgram('kernel void touch(global uchar *x) { *x = 1; }').createKernel('touch');
  const waits = {
    launch: (buffer) => device.stream.launch(kernel, { global: 1 }, [buffer]).sync(),
    read: (buffer) => buffer.subarray(0, 1).read(),
    sync: (buffer) => device.stream.fill(buffer.subarray(0, 1), 1).sync(),
    timer: () => new Promise((resolve) => setTimeout(resolve, 1)),
  };
  const { stream } = device;
  const useScratch = () => {
    const scratch = stream.alloc('u8', 2 ** 24);
    stream.fill(scratch.subarray(0, 4), 1);
    scratch.dispose();
  };
  for (let turn = 0; turn < turns; turn++) {
    if (wait === 'replay') await stream.replay(stream.capture(useScratch)).sync();
    else await waits[wait](device.alloc('u8', 2 ** 24, { zeroed: wait === 'read' }));
  }
  console.log(device.memoryUsage().peak);
  await device.close();`;

for (const [index, driver] of DRIVERS.entries()) {
  const options = index === 1 ? { mode: 'basic' } : {};
  await describeDevice(driver, () => {
    it.each(['launch', 'read', 'sync', 'timer', 'replay'])(
      'a loop that drops 16 MiB each turn and awaits a %s stays under 1 GiB',
      { timeout: 300_000 },
      async (wait) => {
        const settings = JSON.stringify([driver.name, options, TURNS, wait]);
        const args = ['--input-type=module', '--eval', LOOP, settings];
        const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname });
        expect(Number(stdout)).toBeGreaterThanOrEqual(2 ** 24);
        expect(Number(stdout)).toBeLessThan(2 ** 30);
      },
    );
  });
}
