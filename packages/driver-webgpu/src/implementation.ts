import type { Size3 } from '@warpline/core/driver';

/** The WebGPU of this environment. `#implementation` resolves to Dawn in Node, and to the browser's elsewhere. */
export interface Implementation {
  readonly gpu: GPU;
  /** What to do when it offers no adapter. */
  readonly advice: string;
  /** Whether a store to one lane of a vector is known to leave the other lanes alone. */
  readonly independentLanes: boolean;
  /** Rewrites a user's WGSL, where our devices do not keep all of that language's promises by themselves. */
  readonly completeWgsl?: (code: string, entry: string, localSize: Size3) => string;
}
