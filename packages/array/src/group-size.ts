import type { DeviceInfo } from '@warpline/core';

/** The largest power of two that a group of one axis may have, up to `wanted`. */
export function groupSizeOn({ limits }: DeviceInfo, wanted = 256): number {
  return 1 << (31 - Math.clz32(Math.min(wanted, limits.maxWorkGroupSize, limits.maxLocalSize[0])));
}
