// Checked, never run: a driver that imports this one entry point.
import type { Adapter, KernelVariant, Launch, NativeKernel, WarplineError } from '@warpline/core/driver';

export const facts = (adapter: Adapter) => ({ ...adapter.info });
export const open = async (adapter: Adapter) => ({ ...(await adapter.open(() => {})) });
export const variant = (kernel: KernelVariant) => ({ ...kernel });
export const launch = (launch: Launch) => ({ ...launch });
export const native = (kernel: NativeKernel) => ({ ...kernel });
export const failure = ({ code, location }: WarplineError) => ({ code, location });
