/** What one device keeps between transforms: plans, kernels and tables, each within a bound. */
import { defineProgram, type Device, type DeviceBuffer, type Kernel, type Program } from '@warpline/core';
import type { Pass } from './kernel/pass.js';
import { KERNEL_NAME, sourceOf } from './kernel/source.js';
import type { Schedule } from './kernel/tile.js';
import { cpuMachine } from './plan/cpu-machine.js';
import { gpuMachine } from './plan/gpu-machine.js';
import type { Keyed } from './plan/launch.js';
import type { Machine } from './plan/machine.js';
import { planOf, type Plan, type Problem } from './plan/plan.js';
import { Recent } from './recent.js';
import { valuesOf, type Table } from './tables/table.js';

const MOST_PLANS = 1024;
const MOST_KERNELS = 256;
const MOST_TABLE_BYTES = 2 ** 28;
/** A table counts as at least this much, which bounds their number. */
const LEAST_TABLE_BYTES = 2 ** 18;

type Real = Machine['real'];

/** Closing a device frees its tables and compiled code, and the rest goes when the device is collected. */
const workshops = new WeakMap<Device, Workshop>();

export class Workshop {
  readonly #device: Device;
  readonly #machines: Partial<Record<Real, Machine>> = {};
  readonly #plans = new Recent<Plan>(MOST_PLANS);
  readonly #schedules = new Recent<Schedule>(MOST_PLANS);
  readonly #kernels = new Recent<{ program: Program; kernel: Kernel }>(MOST_KERNELS, ({ program }) =>
    program.dispose(),
  );
  readonly #tables = new Recent<DeviceBuffer>(
    MOST_TABLE_BYTES,
    (table) => table.dispose(),
    ({ byteLength }) => Math.max(byteLength, LEAST_TABLE_BYTES),
  );

  /** Lends `use` a device's workshop for one call. What is dropped afterwards lasts until its commands have run. */
  static with(device: Device, use: (workshop: Workshop) => void): void {
    const workshop = workshops.get(device) ?? new Workshop(device);
    workshops.set(device, workshop);
    try {
      use(workshop);
    } finally {
      for (const cache of [workshop.#plans, workshop.#schedules, workshop.#kernels, workshop.#tables])
        cache.trim();
    }
  }

  private constructor(device: Device) {
    this.#device = device;
  }

  machineFor(real: Real): Machine {
    if (this.#machines[real]) return this.#machines[real];
    const { info } = this.#device;
    const machine = (info.kind === 'cpu' ? cpuMachine : gpuMachine)(info, real);
    return (this.#machines[real] = {
      ...machine,
      scheduleOf: (task) => this.#schedules.get(real + JSON.stringify(task), () => machine.scheduleOf(task)),
    });
  }

  planFor(real: Real, problem: Problem): Plan {
    return this.#plans.get(real + JSON.stringify(problem), () => planOf(this.machineFor(real), problem));
  }

  kernelFor({ key, data: pass }: Keyed<Pass>): Kernel {
    return this.#kernels.get(key, () => {
      // Otherwise each subtraction is guarded against simplifications that nothing here is open to.
      const isRelaxed = this.#device.info.driver === 'webgpu' && pass.real === 'f32';
      const program = defineProgram(sourceOf(pass), {
        name: `${KERNEL_NAME}.cl`,
        unchecked: true,
        flags: isRelaxed ? '-cl-fast-relaxed-math' : '',
      });
      return { program, kernel: program.createKernel(KERNEL_NAME) };
    }).kernel;
  }

  tableFor(real: Real, { key, data: table }: Keyed<Table>): DeviceBuffer {
    return this.#tables.get(key, () => this.#device.upload(valuesOf(table, real)));
  }
}
