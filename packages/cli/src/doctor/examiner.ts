/**
 * The program of a child process, which a vendor's library may crash or hang. With a driver's name it lists the
 * devices, and with a device's index too it checks that one.
 */
import { getPlatforms, WarplineError, type DeviceInfo } from '@warpline/core';
import { loadDrivers } from '../device-options.js';
import { BLAS_CHECKS } from './blas-checks.js';
import { KERNEL_CHECKS } from './kernel-checks.js';

export interface Finding {
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'skipped';
  readonly detail?: string;
}

export type Message =
  | { readonly kind: 'listed'; readonly devices: readonly DeviceInfo[]; readonly unavailable?: string }
  | { readonly kind: 'started'; readonly name: string }
  | { readonly kind: 'finished'; readonly finding: Finding };

/** It has left the process when this resolves, so a crash cannot lose it. */
function send(message: Message): Promise<unknown> {
  return new Promise((resolve) => process.send!(message, resolve));
}

async function attempt<Result>(name: string, step: () => Promise<Result>): Promise<Result | undefined> {
  await send({ kind: 'started', name });
  try {
    const result = await step();
    await send({ kind: 'finished', finding: { name, status: 'passed' } });
    return result;
  } catch (error) {
    const detail = (error instanceof WarplineError ? `${error.code}: ` : '') + (error as Error).message;
    await send({ kind: 'finished', finding: { name, status: 'failed', detail } });
    return undefined;
  }
}

const [driver, index] = process.argv.slice(2);
const platforms = await getPlatforms((await loadDrivers()).filter(({ name }) => name === driver));

if (index === undefined) {
  const devices = platforms.flatMap((platform) => platform.devices);
  await send({ kind: 'listed', devices, unavailable: platforms[0]!.unavailable });
} else {
  const openers = platforms.flatMap((platform) => platform.devices.map((_, at) => () => platform.open(at)));
  const device = await attempt('open', openers[Number(index)] ?? (() => platforms[0]!.open(Number(index))));
  if (device) {
    for (const check of [...KERNEL_CHECKS, ...BLAS_CHECKS]) {
      const { name, needs } = check;
      if (needs?.some((feature) => device.info.features.includes(feature)) === false) {
        await send({
          kind: 'finished',
          finding: { name, status: 'skipped', detail: `It lacks ${needs[0]}.` },
        });
        continue;
      }
      await attempt(name, () => check.run(device));
      // A failure sticks to its stream, and would be blamed on every later check.
      await device.stream.recover().catch(() => {});
    }
    await attempt('close', () => device.close());
  }
}
process.disconnect();
