import type { Device } from '@warpline/core';

/** The first of `features` that kernels cannot use on the device. An emulation serves as well as hardware. */
export function missingFeature({ info }: Device, features: readonly string[]): string | undefined {
  return features.find(
    (name) => !info.features.includes(name) && !info.features.includes(`emulated-${name}`),
  );
}
