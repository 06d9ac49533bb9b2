/**
 * Work in the browser's storage, which other tabs share and which may be full or refused. A sample has a slot for each
 * language. A copy has one of its own: it came from a link, or gave way to the original or to another tab's work.
 */
import * as v from 'valibot';
import { isOriginal, isSame, Work } from './work.js';

const PREFIX = 'warpline-playground/';
const LATEST = 'latest';
const DEVICE = 'device';
const FINISHED = 'finished.';
const Stored = v.pipe(v.string(), v.parseJson(), Work);

export const slotOf = ({ sample, language }: Work): string => `${sample}.${language}`;
const newCopy = (): string => `copy.${Date.now()}.${Math.random().toString(36).slice(2)}`;
export const isCopy = (slot: string): boolean => slot.startsWith('copy.');
export const dateOfCopy = (slot: string): Date => new Date(Number(slot.split('.')[1]));

type Area = 'localStorage' | 'sessionStorage';

/** Gives nothing if storage is refused, or is full. */
function withStorage<Result>(
  use: (storage: Storage) => Result,
  area: Area = 'localStorage',
): Result | undefined {
  try {
    return use(window[area]);
  } catch {
    return undefined;
  }
}

function get(key: string, area?: Area): string | undefined {
  return withStorage((storage) => storage.getItem(PREFIX + key), area) ?? undefined;
}

function set(key: string, text: string | undefined, area?: Area): boolean {
  const done = withStorage((storage) => {
    if (text === undefined) storage.removeItem(PREFIX + key);
    else storage.setItem(PREFIX + key, text);
    return true;
  }, area);
  return done ?? false;
}

function parse(text: string | undefined): Work | undefined {
  const { success, output } = v.safeParse(Stored, text);
  return success ? output : undefined;
}

export class Shelf {
  /** What this tab last read or wrote in each slot. */
  readonly #seen = new Map<string, string | undefined>();
  /** What is only in this tab: links that were not edited, and what storage refused. */
  readonly #held = new Map<string, Work>();
  readonly #refused = new Set<string>();

  get hasUnsaved(): boolean {
    return this.#refused.size > 0;
  }

  /** The slot that was last open in any tab. */
  get latest(): string {
    return get(LATEST) ?? '';
  }

  set latest(slot: string) {
    if (!this.#held.has(slot)) set(LATEST, slot);
  }

  /** The device that was last picked in this tab. */
  get device(): string {
    return get(DEVICE, 'sessionStorage') ?? '';
  }

  set device(name: string) {
    set(DEVICE, name, 'sessionStorage');
  }

  get copies(): Map<string, Work> {
    const keys = withStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX))) ?? [];
    const slots = [...keys.map((key) => key.slice(PREFIX.length)), ...this.#held.keys()]
      .filter(isCopy)
      .sort();
    return new Map(
      slots.flatMap((slot) => {
        const work = this.#held.get(slot) ?? parse(get(slot));
        return work ? [[slot, work]] : [];
      }),
    );
  }

  /** The copy that already is this work, or else a new slot. */
  copyFor(work: Work): string {
    const slot = [...this.copies].find(([, each]) => isSame(each, work))?.[0] ?? newCopy();
    this.read(slot);
    return slot;
  }

  read(slot: string): Work | undefined {
    if (this.#held.has(slot)) return this.#held.get(slot);
    const text = get(slot);
    const work = parse(text);
    // What cannot be read here counts as another's, and so is never overwritten.
    this.#seen.set(slot, work && text);
    return work;
  }

  /** Whether the slot has this tab's last edit, even one from before a reload. */
  hasOwnEdit(slot: string): boolean {
    return get(slot) !== undefined && get(slot) === get(slot, 'sessionStorage');
  }

  /** Whether another tab has put its own work there. */
  isTaken(slot: string): boolean {
    const stored = get(slot);
    return stored !== undefined && stored !== this.#seen.get(slot);
  }

  isRefused(slot: string): boolean {
    return this.#refused.has(slot);
  }

  /** Whether the top level of the saved text has been seen to end. */
  hasFinished(slot: string): boolean {
    return get(FINISHED + slot) !== undefined;
  }

  markFinished(slot: string): void {
    if (get(slot) !== undefined && !this.isTaken(slot)) set(FINISHED + slot, '');
  }

  hold(slot: string, work: Work): void {
    this.#held.set(slot, work);
  }

  /** With `taken`, another tab has changed the slot and nothing was written. With `refused`, this tab holds the work. */
  write(slot: string, work: Work): 'saved' | 'taken' | 'refused' {
    const text = isOriginal(work) && !isCopy(slot) ? undefined : JSON.stringify(work);
    this.#forget(slot);
    if (this.isTaken(slot)) return text === undefined ? 'saved' : 'taken';
    if (set(slot, text) || text === undefined) {
      this.#seen.set(slot, text);
      set(slot, text, 'sessionStorage');
      return 'saved';
    }
    set(slot, undefined, 'sessionStorage');
    this.hold(slot, work);
    this.#refused.add(slot);
    return 'refused';
  }

  discard(slot: string): void {
    this.#forget(slot);
    if (get(slot) === this.#seen.get(slot)) set(slot, undefined);
  }

  #forget(slot: string): void {
    set(FINISHED + slot, undefined);
    this.#held.delete(slot);
    this.#refused.delete(slot);
  }
}
