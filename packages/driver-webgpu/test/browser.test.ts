import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeInChromium } from '../../driver-cpu/test/chromium.js';
import { WITH_WEBGPU } from '../../driver-cpu/test/find-chromium.js';

describeInChromium(join(import.meta.dirname, 'app'), WITH_WEBGPU, (visit) => {
  it("runs portable, emulating and native kernels on its own device, and on the page's device and buffer", async () => {
    expect(await visit()).toEqual({ own: [22, 24, 26], adopted: [22, 24, 26], third: 1 / 3 });
  });
});
