/** A sandbox whose job left nothing running is kept for the next, since a new one takes a while to warm up. */
import { byId } from './elements.js';
import { Sandbox } from './sandbox.js';

/** By whether it has WebGPU. */
const idle = new Map<boolean, Sandbox>();

export function takeSandbox(withWebGpu: boolean): Sandbox {
  const kept = idle.get(withWebGpu);
  idle.delete(withWebGpu);
  return kept?.isOpen ? kept : new Sandbox(byId('stage'), withWebGpu);
}

export function giveBack(sandbox: Sandbox): void {
  sandbox.rest();
  if (idle.get(sandbox.withWebGpu)?.isOpen) sandbox.close();
  else idle.set(sandbox.withWebGpu, sandbox);
}

/** So that what one text did to a sandbox cannot touch the next. */
export function closeIdleSandboxes(): void {
  for (const sandbox of idle.values()) sandbox.close();
}
