import { WarplineError } from '@warpline/core/driver';
import type { Implementation } from './implementation.js';

/** A browser needs no help to wait. */
export function paced<Value>(_urgentMilliseconds: number, calls: () => Value): Value {
  return calls();
}

export function loadImplementation(): Promise<Implementation> {
  const gpu = globalThis.navigator?.gpu as GPU | undefined;
  if (!gpu) {
    const message = 'navigator.gpu is missing. Use a browser with WebGPU, on a page from https or localhost.';
    return Promise.reject(new WarplineError('unavailable', message));
  }
  const advice = "Turn on hardware acceleration in the browser's settings.";
  return Promise.resolve({ gpu, advice, independentLanes: false });
}
