import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { getPlatforms, type DeviceInfo } from '@warpline/core';
import { DRIVER_NAMES, loadDrivers } from '../device-options.js';
import { report } from '../output.js';

function describeDevice({
  select,
  name,
  kind,
  computeUnits,
  memory,
  features,
}: DeviceInfo & { select: string }): string {
  const facts = [
    kind,
    computeUnits && `${computeUnits} compute units`,
    memory.global && `${(memory.global / 2 ** 30).toFixed(1)} GiB`,
  ];
  return `${select.padEnd(10)}${name} (${facts.filter(Boolean).join(', ')})\n${' '.repeat(10)}${features.join(' ')}`;
}

export function devicesCommand(program: CommandUnknownOpts): void {
  program
    .command('devices')
    .description('list the devices, and for each missing driver the cause and the cure')
    .action(async () => {
      const platforms = await getPlatforms(await loadDrivers());
      const drivers = DRIVER_NAMES.map((name) => {
        const own = platforms.filter(({ driver }) => driver === name);
        const devices = own
          .flatMap((platform) => platform.devices)
          .map((info, index) => ({ select: `${name}:${index}`, ...info }));
        return { driver: name, unavailable: own[0]!.unavailable, devices };
      });
      const lines = drivers.flatMap(({ driver, unavailable, devices }) =>
        unavailable ? `${driver.padEnd(10)}unavailable: ${unavailable}` : devices.map(describeDevice),
      );
      report({ drivers }, lines.join('\n'));
    });
}
