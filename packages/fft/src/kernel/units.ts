/** Shares out a step's units of work, and finds the lines that they are in. */
import { range } from '../factors.js';
import type { Code } from './code.js';
import type { Pass } from './pass.js';

/** Defines `from_at`, `to_at`, `place` and `is_line` for a line of the batch. One past the end repeats the last. */
function locate(code: Code, { rank }: Pass, line: string): void {
  code.line(`uint rest = min(${line}, line_count - 1);`);
  code.line(`bool is_line = ${line} < line_count;`);
  code.line('uint from_at = from_offset, to_at = to_offset, place = 0, along;');
  for (const axis of range(rank)) {
    code.line(axis === rank - 1 ? 'along = rest;' : `along = rest % length${axis}, rest /= length${axis};`);
    if (axis === 0 && rank > 1)
      code.line('is_line &= along < first_length, along = min(along, first_length - 1);');
    code.line(
      `from_at += along * from_stride${axis}, to_at += along * to_stride${axis}, place += along * place_stride${axis};`,
    );
  }
}

function declareLane(code: Code, lane: number, from: string, to: string, place: string): void {
  code.line(`global const from_element *from${lane} = from + ${from};`);
  code.line(`global to_element *to${lane} = to + ${to};`);
  code.line(`int place${lane} = ${place};`);
}

/** What a kernel does before its first step. A CPU's one work-item finds all its lines at once. */
export function writeOpening(code: Code, pass: Pass): void {
  const { lanes, vectors, steps } = pass.schedule;
  code.line(`uint first_line = get_group_id(0) * ${lanes * vectors};`);
  if (lanes === 1) return code.line('uint id = get_local_id(0);');
  code.line(`uint lines[${lanes * vectors}][3], vectors = 0;`);
  code.line('#pragma unroll 1');
  code.block(`for (uint line = 0; line < ${lanes * vectors}; line++)`, () => {
    if (steps.some(({ across }) => across)) code.line('uint wanted = first_line + line;');
    else {
      // Each lane goes through its own share of the batch, which the processor can then fetch ahead.
      code.line(
        `uint share = (line_count + ${lanes - 1}) / ${lanes}, first = (first_line + line) / ${lanes};`,
      );
      code.line(`uint own = first + line % ${lanes} * share;`);
      code.line('uint wanted = first >= share ? line_count : own < line_count ? own : first;');
    }
    locate(code, pass, 'wanted');
    code.line('lines[line][0] = from_at, lines[line][1] = to_at, lines[line][2] = place;');
    code.line(`if (is_line) vectors = line / ${lanes} + 1;`);
  });
}

/** A loop whose body sees `vector`, `j` (the unit's number in its line) and on a GPU `turn`. */
export interface Sweep {
  readonly units: number;
  readonly across: boolean;
  /** Whether the body uses its lines in global memory; whether it stores to them. */
  readonly usesLines: boolean;
  readonly stores: boolean;
  readonly unrolled: boolean;
}

export function turnsOf({ schedule }: Pass, units: number): number {
  return Math.ceil((schedule.vectors * units) / schedule.workGroupSize);
}

/** A lane past the batch's end repeats another of its vector, so they need no test. */
function sweepInOrder(code: Code, { units, across, usesLines }: Sweep, body: () => void): void {
  const eachUnit = (inner: () => void): void => code.block(`for (uint j = 0; j < ${units}; j++)`, inner);
  const eachVector = (inner: () => void): void =>
    code.block('for (uint vector = 0; vector < vectors; vector++)', () => {
      for (const lane of usesLines ? range(code.lanes) : []) {
        const line = `(lines + ${code.lanes} * vector)[${lane}]`;
        declareLane(code, lane, `${line}[0]`, `${line}[1]`, `${line}[2]`);
      }
      inner();
    });
  if (across) eachUnit(() => eachVector(body));
  else eachVector(() => eachUnit(body));
}

function sweepTogether(code: Code, pass: Pass, sweep: Sweep, body: () => void): void {
  const { vectors, workGroupSize } = pass.schedule;
  const { units, across } = sweep;
  const [fast, slow, period] = across ? ['vector', 'j', vectors] : ['j', 'vector', units];
  const turns = turnsOf(pass, units);
  if (turns > 1) code.line(sweep.unrolled ? '#pragma unroll' : '#pragma unroll 1');
  code.block(turns > 1 ? `for (uint turn = 0; turn < ${turns}; turn++)` : '', () => {
    if (turns === 1) code.line('uint turn = 0;');
    code.line(`uint unit = id + turn * ${workGroupSize};`);
    // In these forms the compiler sees what stays the same from turn to turn.
    if (vectors === 1) code.line('uint vector = 0, j = unit;');
    else if (workGroupSize % period === 0)
      code.line(
        `uint ${fast} = id % ${period}, ${slow} = id / ${period} + turn * ${workGroupSize / period};`,
      );
    else code.line(`uint ${fast} = unit % ${period}, ${slow} = unit / ${period};`);
    if (sweep.usesLines) {
      locate(code, pass, 'first_line + vector');
      declareLane(code, 0, 'from_at', 'to_at', 'place');
    }
    const isInTile = `(turn < ${turns - 1} || unit < ${vectors * units})`;
    code.guard([turns * workGroupSize > vectors * units && isInTile, sweep.stores && 'is_line'], body);
  });
}

export function writeSweep(code: Code, pass: Pass, sweep: Sweep, body: () => void): void {
  if (code.lanes > 1) sweepInOrder(code, sweep, body);
  else sweepTogether(code, pass, sweep, body);
}
