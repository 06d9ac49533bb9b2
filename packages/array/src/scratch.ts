import type { BufferView, Dtype } from '@warpline/core';
import type { Executor } from '@warpline/kit';

/** Lends `use` a buffer for each dtype and length, for the commands that it enqueues. */
export function withBuffers<Wanted extends readonly (readonly [Dtype, number])[]>(
  executor: Executor,
  wanted: Wanted,
  use: (...buffers: { [Index in keyof Wanted]: BufferView }) => void,
): void {
  const lend = (buffers: readonly BufferView[]): void => {
    const next = wanted[buffers.length];
    if (next) executor.withScratch(...next, (buffer) => lend([...buffers, buffer]));
    else use(...(buffers as { [Index in keyof Wanted]: BufferView }));
  };
  lend([]);
}
