/** Checks the text as it is typed. */
import type { Job, Report } from '../protocol.js';
import { giveBack, takeSandbox } from './sandbox-pool.js';
import type { Sandbox } from './sandbox.js';
import { offerStop } from './stop-button.js';

/** So that Stop does not blink at each key. */
const SLOW_MILLISECONDS = 1000;
const PATIENCE_SECONDS = 10;
const GIVEN_UP = `Checking this took over ${PATIENCE_SECONDS} s, and was given up. Is there an endless loop outside the kernel?`;

export class Checker {
  #sandbox: Sandbox | undefined;
  #deadline: number | undefined;
  #slow: number | undefined;

  get isBusy(): boolean {
    return this.#sandbox !== undefined;
  }

  check(job: Job, listener: (report: Report) => void): void {
    this.cancel();
    const sandbox = (this.#sandbox = takeSandbox(false));
    this.#slow = window.setTimeout(() => offerStop(this, true), SLOW_MILLISECONDS);
    const receive = (report: Report): void => {
      if (report.kind === 'started') {
        const giveUp = (): void => receive({ kind: 'failed', fault: { message: GIVEN_UP }, lingers: true });
        this.#deadline ??= window.setTimeout(giveUp, 1000 * PATIENCE_SECONDS);
      } else if (report.kind === 'done' || report.kind === 'failed') {
        if (!report.lingers) {
          this.#sandbox = undefined;
          giveBack(sandbox);
        }
        this.cancel();
      }
      listener(report);
    };
    sandbox.perform(job, receive);
  }

  /** Ends a check that is under way. */
  cancel(): void {
    clearTimeout(this.#deadline);
    clearTimeout(this.#slow);
    offerStop(this, false);
    this.#sandbox?.close();
    this.#sandbox = this.#deadline = undefined;
  }
}
