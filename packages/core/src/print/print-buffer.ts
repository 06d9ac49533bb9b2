import type { Printing } from '@warpline/compiler';
import type { Context } from '../context.js';
import { describe, invalidArgument } from '../errors.js';
import { Allocation, type Region } from '../memory/allocation.js';
import { fill } from '../memory/transfers.js';
import type { Sink } from '../schedule/command.js';

/** Where the output of `printf` goes. */
export interface PrintOptions {
  /**
   * Takes all the text that a launch printed, before later commands of its stream start. By default that goes to
   * the console. If it throws, the stream fails.
   */
  readonly onPrint?: (text: string) => void;
  /**
   * The room for one launch's calls, 1 MiB by default. Each takes 4 bytes, and 4 or 8 for each value. Past it
   * `printf` returns -1, and the text ends with a line that says so.
   */
  readonly printBufferBytes?: number;
}

export const PRINT_OPTIONS: readonly (keyof PrintOptions)[] = ['onPrint', 'printBufferBytes'];
const MAX_BYTES = 2 ** 30;

function toConsole(text: string): void {
  console.log('%s', text.replace(/\n$/, ''));
}

/** Fills in the defaults. */
export function checkPrintOptions({
  onPrint = toConsole,
  printBufferBytes = 2 ** 20,
}: PrintOptions): Required<PrintOptions> {
  if (typeof onPrint !== 'function')
    throw invalidArgument(`onPrint is ${describe(onPrint)}. Pass a function.`);
  if (!Number.isInteger(printBufferBytes / 4) || printBufferBytes < 4 || printBufferBytes > MAX_BYTES) {
    const cure = `Pass a multiple of 4 from 4 to ${MAX_BYTES}.`;
    throw invalidArgument(`printBufferBytes is ${describe(printBufferBytes)}. ${cure}`);
  }
  return { onPrint, printBufferBytes };
}

/** The hidden last argument of a kernel that prints. Each launch has memory of its own. */
export class PrintBuffer {
  readonly label = 'the print buffer';
  readonly offset: number;
  readonly usefulAlignment = 4;
  readonly mode = 'write';
  readonly byteOffset = 0;
  readonly byteLength: number;
  allocation: Allocation | undefined;
  binding = 0;
  readonly #kernelName: string;
  readonly #printing: Printing;
  readonly #onPrint: (text: string) => void;

  constructor(kernelName: string, printing: Printing, options: PrintOptions) {
    const { onPrint, printBufferBytes } = checkPrintOptions(options);
    this.offset = printing.offset;
    this.byteLength = 4 + printBufferBytes;
    this.#kernelName = kernelName;
    this.#printing = printing;
    this.#onPrint = onPrint;
  }

  allocate(context: Context, sink?: Sink): void {
    this.allocation = sink ? sink.allocate(this.byteLength) : Allocation.create(context, this.byteLength);
  }

  /** Comes before the launch. */
  clear(sink: Sink): void {
    fill(sink, this.#region(0, 4), new Uint8Array(1));
  }

  /** Comes after the launch. The count is read first, so that only what was printed crosses to the host. */
  flush(sink: Sink): void {
    const capacity = this.byteLength / 4 - 1;
    const count = new Uint32Array(1);
    const records = { kind: 'read' as const, from: this.#region(4, 4 * capacity), into: new Uint8Array() };
    sink.enqueue({ kind: 'read', from: this.#region(0, 4), into: new Uint8Array(count.buffer) });
    sink.enqueue({
      kind: 'host',
      run: () => (records.into = new Uint8Array(4 * Math.min(count[0]!, capacity))),
    });
    sink.enqueue(records);
    sink.enqueue({
      kind: 'host',
      run: async (failure) => {
        if (failure || count[0] === 0) return;
        const { formatRecords } = await import('./format-records.js');
        const overflow = `[${this.#kernelName}: later output was lost, since printf filled its ${4 * capacity} bytes. Raise printBufferBytes.]\n`;
        const text = formatRecords(new DataView(records.into.buffer), this.#printing.formats);
        this.#onPrint(count[0]! > capacity ? text.replace(/[^\n]$/, '$&\n') + overflow : text);
      },
    });
  }

  #region(byteOffset: number, byteLength: number): Region {
    return { allocation: this.allocation!, byteOffset, byteLength };
  }
}
