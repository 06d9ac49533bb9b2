/** The suite with the facts of an AMD GPU, whose subgroups are 64 wide. */
import { describeConformance, describeDevice } from '@warpline/conformance';
import { expect, it } from 'vitest';
import { MI300, openClPosingAs } from './stand-in.js';

const driver = openClPosingAs(MI300);

await describeDevice(driver, (fixture) => {
  it("has ROCm's facts", () => {
    expect(fixture.device.info).toMatchObject({ vendor: 'amd', architecture: 'gfx942', subgroupSize: 64 });
  });
});

await describeConformance({
  ...driver,
  async discover() {
    const adapters = await driver.discover();
    // PoCL miscompiles some barriers unless the printer knows it for a CPU.
    for (const { info } of adapters) info.kind = 'cpu';
    return adapters;
  },
});
