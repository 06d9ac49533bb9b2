/** What `instrument` tells the monitor about a kernel. Generated code names objects and sites by their index. */
import type { Storage } from '../../ir/expressions.js';
import type { Size3, View } from '../../ir/kernel.js';
import type { Span } from '../../ir/span.js';

/** What a pointer was derived from, and so must stay inside. */
export type WatchedObject =
  | { readonly kind: 'null' }
  /** The compiler's own buffers, and private memory that is reached through an integer. */
  | { readonly kind: 'unwatched' }
  | { readonly kind: 'storage'; readonly storage: Storage }
  | { readonly kind: 'view'; readonly view: View; readonly binding: number; readonly writable: boolean };

export interface AccessSite {
  readonly kind: 'read' | 'write' | 'atomic';
  readonly bytes: number;
  /**
   * OpenCL C 1.2 has no atomic load. A volatile read stands in for one, and so does any read of what a
   * compare-and-exchange goes on to test: a pair with such a site in it is no race.
   */
  readonly polls: boolean;
  /** Whether the work-item can learn here that another has finished with some memory. */
  readonly acquires: boolean;
  /** Whether what was there before matters. */
  readonly needsValue: boolean;
  readonly span: Span;
}

export interface BarrierSite {
  readonly local: boolean;
  readonly global: boolean;
  readonly subgroup: boolean;
  /** Whether it is a sum, a least or a greatest, from which a `return` excuses nobody. */
  readonly reduces?: boolean;
  readonly span: Span;
}

export interface WatchList {
  readonly kernel: string;
  readonly localSize: Size3;
  readonly objects: readonly WatchedObject[];
  readonly accesses: readonly AccessSite[];
  readonly barriers: readonly BarrierSite[];
  /** For each shared space, a power of two that divides the place and size of every access. */
  readonly granules: Readonly<Record<'local' | 'global', number>>;
}

/** What instrumented code calls. `item` is the linear local id. */
export interface Probes {
  /** Before an access. True when it is a write that races unless it leaves the value as it is. */
  access(item: number, site: number, object: number, offset: number): boolean;
  /** The write for which `access` was true does change the value. */
  changes(): void;
  /** A pointer, `distance` bytes into `target`, is stored at `offset` in `object`. */
  keep(item: number, object: number, offset: number, target: number, distance: number): void;
  /** The two parts of the pointer that was last stored there. */
  keptTarget(item: number, object: number, offset: number): number;
  keptDistance(item: number, object: number, offset: number): number;
  /** Before a barrier. */
  arrive(item: number, site: number): void;
  /** After it. */
  depart(item: number, site: number): void;
  /** At a fence on global memory. */
  fence(item: number): void;
  /** At a `return` before the kernel's end. */
  leave(item: number): void;
}
