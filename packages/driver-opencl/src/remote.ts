/** A device on another machine, which PoCL's remote driver makes look local. */
import type { DeviceInfo } from '@warpline/core/driver';
import { createBackgroundCaller, deferred } from '@warpline/ffi/unstable';
import type { Api } from './api.js';

/** PoCL 6.0 has no query for it. Its remote devices exist only on request, and never share the host's memory. */
export function isRemote({ memory }: DeviceInfo): boolean {
  const isRequested = process.env.POCL_DEVICES?.includes('remote') ?? false;
  return isRequested && !memory.unified;
}

/**
 * Giving up an object's last reference waits for the server, and for ever if that has gone silent. Garbage
 * collection may cause a release at any time.
 */
export function releasingInBackground(cl: Api): Api {
  const call = createBackgroundCaller();
  const releases = Object.entries(cl)
    .filter(([name]) => name.startsWith('clRelease'))
    .map(([name, release]) => [
      name,
      (handle: bigint) => (call(deferred(release as Api['clReleaseEvent'], handle)), 0),
    ]);
  return { ...cl, ...(Object.fromEntries(releases) as Partial<Api>) };
}
