/**
 * While any of its promises is open, Dawn's binding looks for finished work from one `setImmediate` after another. That
 * takes a whole core, and each look leaves a native function to collect, which stalls the process in the end. It
 * finds `setImmediate` on the global object every time, so it is lent another for the length of each call into it.
 */
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';

/** A look is put off by this part of the wait so far, and by so long at least. The stalls grow with the rate of looks. */
const LATENESS = 1 / 64;
const LEAST_MILLISECONDS = 0.015;
/** The least that a timer waits. */
const SLEEP_MILLISECONDS = 1;

let lastCall = 0;
let awakeUntil = 0;
const sleeping = new Map<() => void, NodeJS.Timeout>();

function lend<Value>(calls: () => Value): Value {
  const own = globalThis.setImmediate;
  Reflect.set(globalThis, 'setImmediate', schedule);
  try {
    return calls();
  } finally {
    Reflect.set(globalThis, 'setImmediate', own);
  }
}

function schedule(look: () => void): void {
  const start = performance.now();
  const isEarly = (): boolean =>
    performance.now() < start + Math.max((start - lastCall) * LATENESS, LEAST_MILLISECONDS);
  const turn = (): void => {
    sleeping.delete(turn);
    if (start < awakeUntil && isEarly()) setImmediate(turn);
    else lend(look);
  };
  if (start < awakeUntil) setImmediate(turn);
  else sleeping.set(turn, setTimeout(turn, SLEEP_MILLISECONDS));
}

/** Makes WebGPU calls, whose promises are looked after closely for `urgentMilliseconds`, and from a timer after that. */
export function paced<Value>(urgentMilliseconds: number, calls: () => Value): Value {
  lastCall = performance.now();
  awakeUntil = Math.max(awakeUntil, lastCall + urgentMilliseconds);
  for (const [turn, timer] of sleeping) {
    clearTimeout(timer);
    setImmediate(turn);
  }
  sleeping.clear();
  return lend(calls);
}
