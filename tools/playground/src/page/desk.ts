/**
 * The work that is open, kept in storage and in the address. This tab's own entries in the history hold their work as
 * state too, which a link cannot: that is how a reload is told from a link.
 */
import * as v from 'valibot';
import type { Language } from '../protocol.js';
import { SAMPLES } from '../samples.js';
import { fragmentOf, workOf } from './link.js';
import { Shelf, slotOf } from './shelf.js';
import { isOriginal, isSame, originalOf, Work } from './work.js';

const Entry = v.object({ slot: v.string(), work: Work });

const TAKEN =
  'Another version of this work is saved, perhaps by another tab. This one is now a copy, in the Sample menu.';
const RESTORED = 'Your work is now a copy, in the Sample menu.';
const EDITED = 'This is the sample with your own changes.';
const REFUSED =
  "The browser's storage is full or turned off, so this work is only in this tab. Copy its link to keep it.";

export class Desk {
  readonly shelf = new Shelf();
  work = originalOf(Object.keys(SAMPLES)[0], 'c');
  slot = slotOf(this.work);
  /** What the user should know of where the work is. */
  notice = '';
  /** Counts changes of address, so that a slow one does not undo a later. */
  #turn = 0;

  /** Opens what the address names, or else the latest work. Gives false if a later address overtook it. */
  async openAddress(): Promise<boolean> {
    const turn = ++this.#turn;
    const entry = v.safeParse(Entry, history.state);
    if (entry.success) {
      this.#reopen(entry.output);
      return true;
    }
    const found = await workOf(location.hash);
    if (turn !== this.#turn) return false;
    if (typeof found !== 'object') {
      this.open(this.shelf.latest);
      this.notice = found ? `${found} Your own work is untouched.` : '';
    } else this.#openLink(found);
    return true;
  }

  openSample(sample: string, language: Language): void {
    this.open(slotOf(originalOf(sample, language)));
  }

  /** A slot that is gone gives way to the sample that is open. */
  open(slot: string): void {
    const [sample, language] = slot.split('.');
    const saved = this.shelf.read(slot);
    if (!saved && !Object.hasOwn(SAMPLES, sample))
      return this.openSample(this.work.sample, this.work.language);
    this.work = saved ?? originalOf(sample, language === 'c' ? 'c' : 'typescript');
    this.slot = this.shelf.latest = slot;
    this.notice = this.shelf.isRefused(slot) ? REFUSED : '';
  }

  edit(changes: Partial<Pick<Work, 'text' | 'kernel' | 'inputs'>>): void {
    this.work = { ...this.work, ...changes };
    this.#save();
    this.shelf.latest = this.slot;
  }

  /** Saves the work as a copy if another tab has replaced it, and tells whether it did. */
  rescue(): boolean {
    if (isOriginal(this.work) || !this.shelf.isTaken(this.slot)) return false;
    this.#save();
    return true;
  }

  /** What the user had made of it stays as a copy. */
  restoreOriginal(): void {
    const outcome = this.shelf.write(this.shelf.copyFor(this.work), this.work);
    this.edit(originalOf(this.work.sample, this.work.language));
    this.notice = outcome === 'refused' ? `${RESTORED} ${REFUSED}` : RESTORED;
  }

  discardCopy(): void {
    this.shelf.discard(this.slot);
    this.openSample(this.work.sample, this.work.language);
  }

  /** The state is written at once, and the fragment, which it gives, when that has been packed. */
  async writeAddress(): Promise<string> {
    const turn = ++this.#turn;
    const entry = { slot: this.slot, work: this.work };
    history.replaceState(entry, '');
    const fragment = await fragmentOf(entry.work);
    if (turn === this.#turn) history.replaceState(entry, '', fragment);
    return fragment;
  }

  #save(): void {
    let outcome = this.shelf.write(this.slot, this.work);
    if (outcome === 'taken') {
      this.notice = TAKEN;
      outcome = this.shelf.write((this.slot = this.shelf.copyFor(this.work)), this.work);
    }
    if (outcome === 'refused') this.notice = REFUSED;
    else if (this.notice !== TAKEN) this.notice = '';
  }

  /** It names a sample, or carries work, which may be what the user has saved. */
  #openLink(work: Work): void {
    const own = this.shelf.read(slotOf(work));
    if (work.linked && !(own && isSame(own, { ...work, linked: false }))) {
      const slot = this.shelf.copyFor(work);
      return this.shelf.read(slot) ? this.open(slot) : this.#openLinked(slot, work);
    }
    this.open(slotOf(work));
    if (own && !work.linked) this.notice ||= EDITED;
  }

  #openLinked(slot: string, work: Work): void {
    this.shelf.hold(slot, work);
    this.open(slot);
  }

  #reopen({ slot, work }: v.InferOutput<typeof Entry>): void {
    const saved = this.shelf.read(slot);
    // Browsers limit how often an entry may change, so it lags behind the typing.
    if (isOriginal(work) || this.shelf.hasOwnEdit(slot) || (saved && isSame(saved, work)))
      return this.open(slot);
    if (!saved && work.linked) return this.#openLinked(slot, work);
    this.work = work;
    this.slot = saved ? this.shelf.copyFor(work) : slot;
    this.notice = saved ? TAKEN : '';
    this.edit({});
  }
}
