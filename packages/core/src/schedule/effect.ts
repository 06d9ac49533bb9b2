/**
 * What a command's end means for the bytes that it names: a failure spoils those that it could write, and a
 * transfer that succeeds makes them as good as its source. An effect keeps no allocation from being collected.
 */
import type { Size3 } from '@warpline/compiler';
import type { Outcome } from '../errors.js';
import type { Access, Region } from '../memory/allocation.js';
import { denseLayout, forEachRow, regionOf, spanOf, type Box, type Layout } from '../memory/box.js';
import type { Change, Fault, Spoils } from '../memory/spoils.js';
import type { Command, Report } from './command.js';

interface Overwrite {
  readonly kind: 'overwrite';
  readonly spoils: Spoils;
  readonly to: Layout;
  readonly size: Size3;
  readonly source: Spoils | undefined;
  readonly from: Layout;
}

/** The effect of one command of a run. */
export interface Step {
  readonly index: number;
  readonly effect: Effect;
}

export interface Replay {
  readonly kind: 'replay';
  readonly steps: readonly Step[];
  /** The number of commands in the run. */
  readonly length: number;
  /** While these are clean, a replay that succeeds changes nothing. */
  readonly involved: readonly Spoils[];
}

export type Effect =
  | Replay
  | { readonly kind: 'may-write'; readonly spoils: Spoils; readonly begin: number; readonly end: number }
  | Overwrite
  /** Nothing reads what the allocation now holds, whether or not the command fails. */
  | { readonly kind: 'discard'; readonly spoils: Spoils }
  | {
      readonly kind: 'read';
      readonly spoils: Spoils | undefined;
      readonly begin: number;
      readonly end: number;
      readonly report: Report;
    };

export function mayWrite({ allocation: { spoils }, byteOffset, byteLength }: Region): Effect | undefined {
  return spoils && { kind: 'may-write', spoils, begin: byteOffset, end: byteOffset + byteLength };
}

export function replayOf(steps: readonly Step[], length: number): Replay {
  const involved = steps.flatMap(({ effect }) =>
    effect.kind === 'overwrite' ? [effect.spoils, effect.source ?? effect.spoils] : [],
  );
  return { kind: 'replay', steps, length, involved: [...new Set(involved)] };
}

function layoutOf(end: Region | Box, size: Size3): Layout {
  if (!('rowStride' in end)) return denseLayout(size, end.byteOffset);
  return { byteOffset: end.byteOffset, rowStride: end.rowStride, sliceStride: end.sliceStride };
}

function overwrite(target: Region | Box, size: Size3, origin?: Region | Box): Effect | undefined {
  const { spoils } = target.allocation;
  const to = layoutOf(target, size);
  const from = origin ? layoutOf(origin, size) : to;
  return spoils && { kind: 'overwrite', spoils, to, size, source: origin?.allocation.spoils, from };
}

export function effectOf(command: Command): Effect | undefined {
  switch (command.kind) {
    case 'write':
    case 'fill':
      return overwrite(command.to, [command.to.byteLength, 1, 1]);
    case 'copy':
      return overwrite(command.to, [command.to.byteLength, 1, 1], command.from);
    case 'copy-box':
      return overwrite(command.to, command.size, command.from);
    case 'read': {
      const { report, from } = command;
      const [begin, end] = [from.byteOffset, from.byteOffset + from.byteLength];
      return report && { kind: 'read', spoils: from.allocation.spoils, begin, end, report };
    }
    default:
      return undefined;
  }
}

function access({ allocation, byteOffset, byteLength }: Region, mode: Access['mode']): Access {
  return { allocation, byteOffset, byteLength, mode };
}

/** A launch's are given beside it, since the quick way to launch makes no command. */
export function accessesOf(command: Command): Access[] {
  switch (command.kind) {
    case 'write':
    case 'fill':
      return [access(command.to, 'overwrite')];
    case 'copy':
      return [access(command.from, 'read'), access(command.to, 'overwrite')];
    case 'copy-box':
      return [
        access(regionOf(command.from, command.size), 'read'),
        access(regionOf(command.to, command.size), 'overwrite'),
      ];
    case 'read':
      return [access(command.from, 'report')];
    default:
      return [];
  }
}

/** `fault` is given if the command failed or was skipped. */
export function settle(effect: Exclude<Effect, Replay>, fault: Fault | undefined): void {
  switch (effect.kind) {
    case 'may-write':
      return fault && effect.spoils.spoil(effect.begin, effect.end, fault);
    case 'overwrite':
      return settleOverwrite(effect, fault);
    case 'discard':
      return effect.spoils.clear(0, Infinity);
    case 'read': {
      const stands = (found: Fault): boolean => found.standsAt(effect.report.moment);
      const spoiled: Outcome = effect.spoils?.find(effect.begin, effect.end, stands);
      return effect.report.tell(fault?.error, spoiled);
    }
  }
}

function settleOverwrite({ spoils, to, size, source, from }: Overwrite, fault: Fault | undefined): void {
  const changeRows = (visit: (change: Change, fromOffset: number, toOffset: number) => void): void =>
    spoils.change(to.byteOffset, to.byteOffset + spanOf(to, size), (change) =>
      forEachRow(from, to, size, (fromOffset, toOffset) => visit(change, fromOffset, toOffset)),
    );
  const [width] = size;
  const faults = fault && [fault];
  if (fault || !spoils.clean) changeRows((change, _, at) => change(at, at + width, faults));
  if (fault || !source || source.clean) return;
  changeRows((change, start, at) => {
    for (const run of source.within(start, start + width)) {
      change(run.begin - start + at, run.end - start + at, run.faults);
    }
  });
}
