import type { Command, Run } from './command.js';

/** The commands that a lane holds on the host, oldest first. A run takes one place, however long it is. */
export class HeldCommands {
  /** Two arrays take turns, since a list of a million links would keep the collector busy. */
  #leaving: (Command | Run | undefined)[] = [];
  #arriving: (Command | Run)[] = [];
  #left = 0;
  /** How many commands have left the oldest run. */
  #taken = 0;

  add(entry: Command | Run): void {
    this.#arriving.push(entry);
  }

  /** Assumes that there is one. */
  take(): Command {
    if (this.#left === this.#leaving.length) {
      this.#leaving = this.#arriving;
      this.#arriving = [];
      this.#left = 0;
    }
    const oldest = this.#leaving[this.#left]!;
    const command = oldest.kind === 'run' ? oldest.commands[this.#taken++]! : oldest;
    if (oldest.kind === 'run' && this.#taken < oldest.commands.length) return command;
    this.#leaving[this.#left++] = undefined;
    this.#taken = 0;
    return command;
  }
}
