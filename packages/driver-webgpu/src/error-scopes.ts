import { paced } from '#implementation';
import { WarplineError } from '@warpline/core/driver';

/** How some calls went. It never rejects, so it is safe to drop. */
export type Outcome = Promise<WarplineError | undefined>;

const FILTERS = ['validation', 'out-of-memory', 'internal'] as const;
/** A scope's answer is there at once. What takes longer is a compiler, which needs the core more. */
const SCOPE_MILLISECONDS = 1;

async function popScopes(device: GPUDevice, action: string): Outcome {
  const popped = FILTERS.toReversed().map(async (filter) => {
    // Popping rejects only on a lost device, which is reported by other means.
    const cause = await device.popErrorScope().catch(() => null);
    const code = filter === 'out-of-memory' ? filter : 'internal';
    return cause && new WarplineError(code, `WebGPU could not ${action}: ${cause.message}`, { cause });
  });
  return (await Promise.all(popped)).find((error) => error !== null);
}

/**
 * Makes WebGPU calls and catches their errors, which otherwise only show as missing results. The scopes are closed
 * again on return, so that on an adopted device neither side sees the other's errors.
 */
export function watch<Value>(device: GPUDevice, action: string, calls: () => Value): [Value, Outcome] {
  return paced(SCOPE_MILLISECONDS, () => {
    for (const filter of FILTERS) device.pushErrorScope(filter);
    let value: Value;
    let outcome: Outcome;
    try {
      value = calls();
    } finally {
      outcome = popScopes(device, action);
    }
    return [value, outcome];
  });
}

/** The failure of `outcome`, unless one of the `causes` explains it. */
export async function blame(outcome: Outcome, causes: readonly Resource[]): Outcome {
  const failure = await outcome;
  if (!failure) return undefined;
  return (await Promise.all(causes.map(({ created }) => created))).find(Boolean) ?? failure;
}

/** WebGPU hands out an object even when it could not make one, and every later use of that is an error. */
export interface Resource {
  readonly created: Outcome;
}
