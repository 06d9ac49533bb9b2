import { WarplineError } from '@warpline/core/driver';
import { loadImplementation as loadBuiltIn } from './browser.js';
import { dawnFlags } from './dawn-flags.js';
import { cureForLoading } from './dawn-failure.js';
import type { Implementation } from './implementation.js';
import { zeroWorkgroupMemory } from './zero-workgroup.js';

export { paced } from './dawn-polling.js';

/** Kept for the life of the process: Dawn crashes if its instance is collected before its devices. */
let loaded: Promise<Implementation> | undefined;

async function load(): Promise<Implementation> {
  const flags = dawnFlags(process.env.WARPLINE_DAWN_FLAGS);
  // Dawn runs on Vulkan on Linux, and there each lane of a vector is a memory location of its own.
  const vulkan =
    flags.includes('backend=vulkan') ||
    (process.platform === 'linux' && !flags.some((flag) => flag.startsWith('backend=')));
  const { create } = await import('webgpu').catch((cause: unknown) => {
    const failure = String(cause).split('\nRequire stack')[0]!;
    throw new WarplineError('unavailable', `${cureForLoading(failure)} It did not load: ${failure}`, {
      cause,
    });
  });
  try {
    const advice = vulkan
      ? "Install the Vulkan loader (libvulkan1 on Debian) and your GPU's Vulkan driver."
      : "Update your GPU's driver.";
    return { gpu: create(flags), advice, independentLanes: vulkan, completeWgsl: zeroWorkgroupMemory };
  } catch (cause) {
    const cure = 'Check WARPLINE_DAWN_FLAGS.';
    throw new WarplineError('unavailable', `Dawn did not start: ${String(cause)}. ${cure}`, { cause });
  }
}

export function loadImplementation(): Promise<Implementation> {
  // In Node a `navigator.gpu` is some library's own Dawn, which lacks our flags.
  if ('Deno' in globalThis && globalThis.navigator.gpu) return loadBuiltIn();
  return (loaded ??= load());
}
