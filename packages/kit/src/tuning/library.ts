/** What a library of kernels tells the tuner, which knows no routine itself. */
import type { DeviceInfo, Dtype } from '@warpline/core';
import type { Run } from '../executor.js';
import type { Parameters, Tunable } from '../parameters/tunable.js';
import { precisionOf } from '../precision.js';
import type { Workspace } from './workspace.js';

/** Work whose result can be judged once it has run. */
export interface Problem {
  readonly run: Run;
  isRight(): Promise<boolean>;
}

/** How to exercise one tunable kernel. Operands come from the workspace, which frees them. */
export interface Workload<Set extends Parameters = Parameters> {
  readonly tunable: Tunable<Set>;
  /** The work whose time stands for a bucket. It is run many times over. */
  timed(workspace: Workspace, bucket: string): Run;
  /** What a set must get right before it is timed, such as sizes on each side of its tiles. */
  checks(parameters: Set): readonly ((workspace: Workspace) => Problem)[];
}

/** `warpline tune` and `cache fill` find one as the default export of a package's `./unstable/library`. */
export interface Library {
  /** What the names of its own kernels begin with: its name and a slash, or nothing for BLAS. */
  readonly prefix: string;
  readonly dtypes: readonly Dtype[];
  /** The one that matters most is first. */
  readonly workloads: readonly Workload[];
  /** For each routine, calls that between them launch the kernels that are worth compiling ahead. */
  readonly routines: Readonly<Record<string, (workspace: Workspace) => readonly Run[]>>;
}

export function dtypesOf(libraries: readonly Library[]): Dtype[] {
  return [...new Set(libraries.flatMap(({ dtypes }) => dtypes))];
}

/** One for each kernel that a device has in any of `dtypes`. Of libraries that share a kernel, the first speaks. */
export function workloadsOf(
  libraries: readonly Library[],
  info: DeviceInfo,
  dtypes = dtypesOf(libraries),
): Workload[] {
  const all = libraries.flatMap((library) =>
    library.workloads.filter(({ tunable }) =>
      dtypes.some(
        (dtype) => library.dtypes.includes(dtype) && (tunable.serves?.(info, precisionOf(dtype)) ?? true),
      ),
    ),
  );
  return all.filter(
    (workload) => workload === all.find(({ tunable }) => tunable.name === workload.tunable.name),
  );
}

export function bucketsOf(workloads: readonly Workload[]): string[] {
  return [...new Set(workloads.flatMap(({ tunable }) => Object.keys(tunable.buckets)))];
}
