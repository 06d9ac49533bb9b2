/** Groups that pass data to one another within a launch. Only a GPU with a cache for each group can get these wrong. */
import { expect, it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';

const ITEMS = 32;
const ROWS = 4;

/** In launch number `round`, each part goes up to `round`, and `report` counts those that a reader sees otherwise. */
const PRELUDE = `
  bool finishes(global uint *counter, uint count) { return atomic_inc(counter) % count == count - 1; }
  void report(global uint *out, global PART *parts, uint first, uint step, uint count, uint round) {
    for (uint i = first; i < count; i += step) if (IS_STALE(parts[i])) atomic_inc(out);
    if (first == 0) atomic_max(out + 1, round);
  }`;

const READ_IF_LAST = `
  barrier(CLK_LOCAL_MEM_FENCE);
  if (last) report(out, parts, id, ${ITEMS}, groups, round);`;

const LAST_GROUP = `
  if (id == 0) {
    parts[group] += (PART)(1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    last = finishes(counters, groups);
  }
  ${READ_IF_LAST}`;

interface Form {
  readonly name: string;
  readonly body: string;
  readonly part?: string;
  /** Its groups take turns, so a launch is long. */
  readonly serial?: boolean;
}

const FORMS: readonly Form[] = [
  ...['uint', 'uchar', 'ulong', 'float', 'float4'].map((part) => ({
    name: `the last group to finish sees every group's ${part}`,
    body: LAST_GROUP,
    part,
  })),
  {
    name: 'a global barrier serves as the fence',
    body: `
      if (id == 5) parts[group] += 1;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (id == 0) last = finishes(counters, groups);
      ${READ_IF_LAST}`,
  },
  {
    name: "one work-item's fence after a barrier serves its group",
    body: `
      if (id == 5) parts[group] += 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id == 0) {
        write_mem_fence(CLK_GLOBAL_MEM_FENCE);
        last = finishes(counters, groups);
      }
      ${READ_IF_LAST}`,
  },
  {
    name: 'the last work-item reads with no barrier',
    body: `
      if (id > 0) return;
      parts[group] += 1;
      mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      if (finishes(counters, groups)) report(out, parts, 0, 1, groups, round);`,
  },
  {
    name: 'the counter is in the same buffer as the data',
    body: LAST_GROUP.replace('counters', 'parts + groups'),
  },
  {
    name: 'atomic updates are seen by plain reads',
    body: LAST_GROUP.replace('parts[group] += (PART)(1)', 'atomic_add(parts + group, parts[group] < round)'),
  },
  {
    name: 'a volatile read brings the news',
    body: LAST_GROUP.replace(
      'last = finishes(counters, groups)',
      'atomic_inc(counters); last = *(volatile global uint *)counters == round * groups',
    ),
  },
  {
    name: 'the news is relayed through a second counter',
    body: LAST_GROUP.replace(
      'finishes(counters, groups)',
      'finishes(counters + group / 8, 8) && finishes(out + 2, groups / 8)',
    ),
  },
  {
    name: 'groups take their parts from a queue',
    body: `
      local uint ticket;
      if (id == 0) ticket = atomic_inc(counters + 1) % groups;
      barrier(CLK_LOCAL_MEM_FENCE);
      group = ticket;
      ${LAST_GROUP}`,
  },
  {
    name: 'stores that are still queued for busy memory arrive before the signal',
    body: `
      for (uint k = 0; k < ${ROWS}; k++) parts[(k * ${ITEMS} + id) * groups + group] = round;
      mem_fence(CLK_GLOBAL_MEM_FENCE);
      if (!finishes(counters + group / 2 * ${ITEMS} + id, 2)) return;
      report(out, parts + (group ^ 1) + ((${ROWS} - 1) * ${ITEMS} + id) * groups, 0, 1, 1, round);`,
  },
  {
    name: 'a lock guards plain updates',
    serial: true,
    body: `
      if (id == 0) {
        for (bool done = false; !done;) {
          if (atomic_cmpxchg(counters, 0, 1) != 0) continue;
          uint turn = parts[groups]++ % groups;
          parts[turn] += 1;
          last = turn == groups - 1;
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          atomic_xchg(counters, 0);
          done = true;
        }
      }
      barrier(CLK_GLOBAL_MEM_FENCE);
      ${READ_IF_LAST}`,
  },
];

export function declareHandOverCases(fixture: DeviceFixture): void {
  for (const { name, body, part = 'uint', serial } of FORMS) {
    it(name, async () => {
      const { device } = fixture;
      const [groups, rounds] = device.info.kind === 'gpu' ? [1024, serial ? 50 : 2000] : [64, 3];
      const source = `${PRELUDE}
        kernel void test(global uint *out, global uint *bytes, global uint *counters, uint round) {
          global PART *parts = (global PART *)bytes;
          uint id = get_local_id(0), group = get_group_id(0), groups = get_num_groups(0);
          local int last;
          ${body}
        }`;
      const isStale = part === 'float4' ? 'any(x != (float)round)' : 'x != (PART)round';
      const program = device.createProgram(source, { defines: { PART: part, 'IS_STALE(x)': isStale } });
      const kernel = program.createKernel('test');
      const buffers = [3, ROWS * ITEMS * groups, ITEMS * groups].map((length) =>
        device.upload(new Uint32Array(length)),
      );
      for (let round = 1; round <= rounds; round++)
        device.stream.launch(kernel, { global: groups * ITEMS, local: ITEMS }, [...buffers, round]);
      const [stale, lastReport] = await buffers[0]!.read();
      expect({ stale, lastReport }).toEqual({ stale: 0, lastReport: rounds });
    });
  }
}
