/** One job at a time. Stop throws its sandbox away. */
import type { Job, Report } from '../protocol.js';
import { giveBack, takeSandbox } from './sandbox-pool.js';
import type { Sandbox } from './sandbox.js';
import { offerStop } from './stop-button.js';

export class Runner {
  #sandbox: Sandbox | undefined;
  #settle: ((ending: 'stopped') => void) | undefined;

  /** A script's later reports still reach `listener`, until it is stopped. */
  run(
    job: Exclude<Job, { kind: 'check' }>,
    listener: (report: Report) => void,
  ): Promise<'done' | 'failed' | 'stopped'> {
    this.stop();
    const sandbox = (this.#sandbox = takeSandbox(job.device === 'webgpu'));
    offerStop(this, true);
    return new Promise((resolve) => {
      this.#settle = resolve;
      sandbox.perform(job, (report) => {
        if (report.kind === 'live') {
          sandbox.frame.style.aspectRatio = `${report.width} / ${report.height}`;
          sandbox.frame.hidden = false;
        }
        listener(report);
        if (report.kind !== 'done' && report.kind !== 'failed') return;
        resolve(report.kind);
        if (!report.lingers) {
          this.#sandbox = undefined;
          giveBack(sandbox);
        }
        if (report.kind === 'failed' || !report.lingers) this.stop();
      });
    });
  }

  stop(): void {
    this.#sandbox?.close();
    this.#settle?.('stopped');
    offerStop(this, false);
  }
}
