import { defineProgram, type Device, type Kernel, type Program } from '@warpline/core';
import { createNativeProgram } from '@warpline/core/native';
import { forgetGraphs } from '../kept-graphs.js';
import type { Precision } from '../precision.js';

/** Closes an object's values. */
const END = Symbol();

/** A tree with a level for each value in a configuration. Walking it costs far less than building a key. */
class Node {
  kernel: Kernel | undefined = undefined;
  readonly #children = new Map<unknown, Node>();
  /** Where an object's names and values begin. */
  #fields: Node | undefined = undefined;
  /** Calls repeat, so the last way down is nearly always the next. It may span a whole object that is used again. */
  #lastKey: unknown = this;
  #last: Node = this;

  /** Goes one level down by a key's identity. */
  child(key: unknown): Node {
    return key === this.#lastKey ? this.#last : this.#remember(key, this.#childOf(key));
  }

  /** Goes down by the contents of plain data. */
  descend(data: unknown): Node {
    if (data === this.#lastKey) return this.#last;
    return this.#remember(
      data,
      typeof data === 'object' ? (this.#fields ??= new Node()).#through(data) : this.#childOf(data),
    );
  }

  clear(): void {
    this.#children.clear();
    this.#lastKey = this.#last = this;
  }

  #through(object: object | null): Node {
    let node = this as Node;
    for (const name in object) node = node.child(name).descend(object[name as never]);
    return node.child(END);
  }

  #remember(key: unknown, node: Node): Node {
    this.#lastKey = key;
    return (this.#last = node);
  }

  #childOf(key: unknown): Node {
    let child = this.#children.get(key);
    if (!child) this.#children.set(key, (child = new Node()));
    return child;
  }
}

const roots: Node[] = [];
let native = new WeakMap<Device, Node>();
let owned = new WeakMap<object, Node>();
/** Weak, so that a native program does not keep its closed device. */
const programs = new Set<WeakRef<Program>>();

const collected = /* @__PURE__ */ new FinalizationRegistry<WeakRef<Program>>((held) => programs.delete(held));

function keep(program: Program, name: string): Kernel {
  const held = new WeakRef(program);
  programs.add(held);
  collected.register(program, held);
  return program.createKernel(name);
}

/**
 * Turns a function that writes OpenCL C into one that gives the kernel, defined once for each precision and
 * configuration. A configuration is plain data that never changes. Its accesses are not checked, so the library
 * must check its operands.
 */
export function template<Configuration>(
  name: string,
  write: (precision: Precision, configuration: Configuration) => string,
): (precision: Precision, configuration: Configuration) => Kernel {
  const root = new Node();
  roots.push(root);
  return (precision, configuration) => {
    const node = root.child(precision).descend(configuration);
    return (node.kernel ??= keep(
      defineProgram(precision.prelude + write(precision, configuration), {
        name: `${name}.cl`,
        unchecked: true,
      }),
      name,
    ));
  };
}

/**
 * The same for kernels that are built round some code, such as a user's function, and have no prelude. They are kept
 * for as long as that object is.
 */
export function templateRound<Code extends { readonly needsBoundsChecks: boolean }, Configuration>(
  name: string,
  write: (code: Code, configuration: Configuration) => string,
): (code: Code, configuration: Configuration) => Kernel {
  return (code, configuration) => {
    let root = owned.get(code);
    if (!root) owned.set(code, (root = new Node()));
    const node = root.child(write).descend(configuration);
    return (node.kernel ??= keep(
      defineProgram(write(code, configuration), { name: `${name}.cl`, unchecked: !code.needsBoundsChecks }),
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
    if (!native.has(device)) native.set(device, new Node());
    const node = native.get(device)!.child(write).child(precision).descend(configuration);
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
  forgetGraphs();
  for (const program of programs) program.deref()?.dispose();
  programs.clear();
  for (const root of roots) root.clear();
  native = new WeakMap();
  owned = new WeakMap();
}
