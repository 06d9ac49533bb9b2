import { it } from 'vitest';
import type { DeviceFixture } from '../device-fixture.js';
import { expectElements } from '../expectations.js';
import { missingFeature } from './features.js';

type HostArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** One launch of the kernel `test`, whose first parameter is the zeroed output. */
export interface KernelCase {
  readonly name: string;
  readonly source: string;
  /** One work-item by default. */
  readonly dims?: {
    readonly global: number | readonly number[];
    readonly local?: number | readonly number[];
  };
  /** The arguments after the output. Arrays are uploaded. */
  readonly inputs?: readonly (HostArray | number | bigint)[];
  readonly expected: HostArray;
  /** Relative to the expected value, or to 1 when that is smaller. Exact by default. */
  readonly tolerance?: number;
  /** On a device without one of these the case is reported as skipped. */
  readonly features?: readonly string[];
}

export function declareCases(fixture: DeviceFixture, cases: readonly KernelCase[]): void {
  for (const {
    name,
    source,
    dims = { global: 1 },
    inputs = [],
    expected,
    tolerance,
    features = [],
  } of cases) {
    it(name, async ({ skip }) => {
      const { device } = fixture;
      const missing = missingFeature(device, features);
      if (missing) skip(`the device lacks ${missing}`);
      const zeros = expected.slice();
      new Uint8Array(zeros.buffer).fill(0);
      const out = device.upload(zeros);
      const args = inputs.map((input) => (typeof input === 'object' ? device.upload(input) : input));
      device.stream.launch(device.createProgram(source).createKernel('test'), dims, [out, ...args]);
      expectElements(await out.read(), expected, tolerance);
    });
  }
}
