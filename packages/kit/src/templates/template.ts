import { defineProgram, type Device, type Kernel, type Program } from '@warpline/core';
import { createNativeProgram } from '@warpline/core/native';
import type { Precision } from '../precision.js';

/** A tree with a level for each value in a configuration. Walking it costs far less than building a key. */
interface Node {
  readonly next: Map<unknown, Node>;
  kernel?: Kernel;
}

/** Closes an object's values. */
const END = Symbol();

const createNode = (): Node => ({ next: new Map() });

function descend(node: Node, value: unknown): Node {
  if (typeof value === 'object') {
    for (const name in value) node = descend(descend(node, name), (value as Record<string, unknown>)[name]);
    return descend(node, END);
  }
  let child = node.next.get(value);
  if (!child) node.next.set(value, (child = createNode()));
  return child;
}

let portable = createNode();
let native = new WeakMap<Device, Node>();
/** Weak, so that a native program does not keep its closed device. */
const programs = new Set<WeakRef<Program>>();

function keep(program: Program, name: string): Kernel {
  programs.add(new WeakRef(program));
  return program.createKernel(name);
}

/**
 * Turns a function that writes OpenCL C into one that gives the kernel, defined once for each precision and
 * configuration. A configuration is plain data.
 */
export function template<Configuration>(
  name: string,
  write: (precision: Precision, configuration: Configuration) => string,
): (precision: Precision, configuration: Configuration) => Kernel {
  return (precision, configuration) => {
    const node = descend(descend(descend(portable, write), precision.dtype), configuration);
    return (node.kernel ??= keep(
      defineProgram(precision.prelude + write(precision, configuration), { name: `${name}.cl` }),
      name,
    ));
  };
}

/** The same for a kernel in a device's own language. */
export function nativeTemplate<Configuration>(
  name: string,
  write: (
    precision: Precision,
    configuration: Configuration,
  ) => Record<'language' | 'code' | 'signature', string>,
): (device: Device, precision: Precision, configuration: Configuration) => Kernel {
  return (device, precision, configuration) => {
    if (!native.has(device)) native.set(device, createNode());
    const node = descend(descend(descend(native.get(device)!, write), precision.dtype), configuration);
    if (node.kernel) return node.kernel;
    const { signature, ...source } = write(precision, configuration);
    return (node.kernel = keep(
      createNativeProgram(device, { ...source, kernels: { [name]: signature } }),
      name,
    ));
  };
}

/** Releases the compiled code of every library's kernels, on every device. Work that is already enqueued still runs. */
export function clearCache(): void {
  for (const program of programs) program.deref()?.dispose();
  programs.clear();
  portable = createNode();
  native = new WeakMap();
}
