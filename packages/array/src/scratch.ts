import type { BufferView, Dtype } from '@warpline/core';
import type { Executor } from '@warpline/kit';

type Requests = readonly (readonly [Dtype, number])[];
type Buffers<Wanted extends Requests> = { [Index in keyof Wanted]: BufferView<Wanted[Index][0]> };

/** Lends `use` a buffer for each dtype and length, for the commands that it enqueues. */
export function withBuffers<const Wanted extends Requests>(
  executor: Executor,
  wanted: Wanted,
  use: (...buffers: Buffers<Wanted>) => void,
): void {
  const lend = (buffers: readonly BufferView[]): void => {
    const next = wanted[buffers.length];
    if (next) executor.withScratch(...next, (buffer) => lend([...buffers, buffer]));
    else use(...(buffers as Buffers<Wanted>));
  };
  lend([]);
}
