import type { Device, Stream } from '@warpline/core';
import { Executor, prepare, type Run } from '../executor.js';
import type { Parameters, Trial, Tunable } from '../parameters/tunable.js';
import type { Precision } from '../precision.js';
import type { Problem } from './library.js';
import { Workspace } from './workspace.js';

/** Long enough that the first launch's delay hardly counts. */
const SAMPLE_MILLISECONDS = 4;
const SAMPLES = 5;

/** Checks and times sets of parameters for one kernel in one precision, on a stream of its own. */
export class Bench {
  /** For the operands that are timed. */
  readonly workspace: Workspace;
  readonly #stream: Stream;
  readonly #tunable: Tunable;

  constructor(device: Device, tunable: Tunable, precision: Precision) {
    this.#stream = device.createStream();
    this.#tunable = tunable;
    this.workspace = new Workspace(this.#stream, precision);
  }

  /** Several checks may be under way at once. */
  async passes(parameters: Parameters, check: (workspace: Workspace) => Problem): Promise<boolean> {
    const workspace = new Workspace(this.#stream, this.workspace.precision);
    try {
      const problem = check(workspace);
      await this.prepare(parameters, problem.run);
      problem.run(new Executor(this.#stream, this.#trialOf(parameters)));
      return await problem.isRight();
    } finally {
      workspace.dispose();
    }
  }

  prepare(parameters: Parameters, run: Run): Promise<void> {
    return prepare(this.#stream, [run], [this.#trialOf(parameters)]);
  }

  /**
   * The median time of one call, since the least would favour a set that is fast only now and then. A set that takes
   * far longer than `toBeat` is not measured further.
   */
  async milliseconds(parameters: Parameters, run: Run, toBeat = Infinity): Promise<number> {
    const executor = new Executor(this.#stream, this.#trialOf(parameters));
    const sample = async (repetitions: number): Promise<number> => {
      const start = this.#stream.record();
      for (let count = 0; count < repetitions; count++) run(executor);
      return (await this.#stream.record().millisecondsSince(start)) / repetitions;
    };
    await sample(1);
    const repetitions = Math.ceil(SAMPLE_MILLISECONDS / Math.max(await sample(1), 0.01));
    const times: number[] = [];
    while (times.length < 2 || (times.length < SAMPLES && Math.min(...times) < 1.25 * toBeat))
      times.push(await sample(repetitions));
    return times.sort((a, b) => a - b)[times.length >> 1]!;
  }

  /** Clears the failure that a refused set may have left on the stream. */
  recover(): Promise<void> {
    return this.#stream.recover();
  }

  dispose(): void {
    this.workspace.dispose();
    this.#stream.dispose();
  }

  #trialOf(parameters: Parameters): Trial {
    return (asked) => (asked.name === this.#tunable.name ? parameters : undefined);
  }
}
