/**
 * Where users' code runs: a worker in a frame with an opaque origin, so that it has none of the page's storage, under a
 * policy that allows no request. Such a frame cannot load scripts from a plain static host, so it is handed the text.
 */
import * as v from 'valibot';
import { Report, type Job } from '../protocol.js';
import workerUrl from '../worker/main.ts?worker&url';
import FRAME from './sandbox.html?raw';

/** More than the worker ever sends by itself. */
const FREE_REPORTS = 2000;
const REPORTS_PER_SECOND = 50;

let workerText: Promise<string> | undefined;

async function fetchWorker(): Promise<string> {
  const response = await fetch(workerUrl);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.text();
}

export class Sandbox {
  /** It holds the canvas that live pictures are drawn to. */
  readonly frame = document.createElement('iframe');
  /** It has either that or CPU threads: see sandbox.html. */
  readonly withWebGpu: boolean;
  readonly #jobs = new MessageChannel();
  readonly #failures = new MessageChannel();
  #listener: ((report: Report) => void) | undefined;
  #since = 0;
  #count = 0;

  constructor(parent: HTMLElement, withWebGpu: boolean) {
    this.withWebGpu = withWebGpu;
    const { frame } = this;
    frame.sandbox.add('allow-scripts');
    Object.assign(frame, {
      allow: 'cross-origin-isolated *',
      title: 'Live picture',
      hidden: true,
      srcdoc: FRAME,
    });
    const ports = [this.#jobs.port2, this.#failures.port2];
    const start = (): void =>
      void (workerText ??= fetchWorker()).then(
        (text) => frame.contentWindow?.postMessage({ text, withWebGpu }, '*', ports),
        (error: Error) => {
          workerText = undefined;
          this.#abandon(
            `The compiler could not be loaded (${error.message}). Try again, or reload the page.`,
          );
        },
      );
    frame.addEventListener('load', start, { once: true });
    this.#jobs.port1.onmessage = ({ data }) => this.#receive(data);
    this.#failures.port1.onmessage = ({ data }) => this.#abandon(`The sandbox failed: ${String(data)}`);
    parent.append(frame);
  }

  get isOpen(): boolean {
    return this.frame.isConnected;
  }

  /** `listener` takes every report until it rests or is closed. */
  perform(job: Job, listener: (report: Report) => void): void {
    this.#listener = listener;
    this.#since = performance.now();
    this.#count = 0;
    this.#jobs.port1.postMessage(job);
  }

  rest(): void {
    this.#listener = undefined;
    this.frame.hidden = true;
  }

  /** The browser ends a frame's workers with it, whatever they are doing. */
  close(): void {
    this.#listener = undefined;
    this.#jobs.port1.close();
    this.#failures.port1.close();
    this.frame.remove();
  }

  #receive(data: unknown): void {
    if (++this.#count > FREE_REPORTS + (REPORTS_PER_SECOND * (performance.now() - this.#since)) / 1000)
      return this.#abandon('The code sent more than the page can show, and was stopped.');
    const { success, output } = v.safeParse(Report, data, { abortEarly: true });
    if (success) this.#listener?.(output);
    else this.#abandon('The code sent something that the page cannot show, and was stopped.');
  }

  #abandon(message: string): void {
    const listener = this.#listener;
    this.close();
    listener?.({ kind: 'failed', fault: { message }, lingers: true });
  }
}
