/** The devices that are assumed where there is none. */
import type { LanguageProfile } from '@warpline/compiler';

/** How a program with no device is read when it is asked for its kernels' names and parameters. */
export const FULL_PROFILE: LanguageProfile = {
  addressBits: 64,
  features: ['f16', 'f64', 'subgroups', 'atomics64'],
};

/** A typical device for each target of `translate`. */
export const TARGET_PROFILES = {
  wgsl: { addressBits: 32, features: ['f16', 'emulated-f64', 'subgroups'] },
  cuda: FULL_PROFILE,
  opencl: FULL_PROFILE,
  js: { addressBits: 32, features: FULL_PROFILE.features },
  wasm: { addressBits: 32, features: FULL_PROFILE.features },
} as const satisfies Record<string, LanguageProfile>;
