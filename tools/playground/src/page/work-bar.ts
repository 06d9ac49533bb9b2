/** The menus and buttons that say which work is open, and what the user should know of it. */
import { SAMPLES, textOf } from '../samples.js';
import type { Desk } from './desk.js';
import { byId, create } from './elements.js';
import { dateOfCopy, isCopy } from './shelf.js';
import { isOriginal } from './work.js';

const UNTRUSTED = 'This text came from a link. Nothing in it is checked or run until you press Run.';

export function showMenus({ shelf, slot, work }: Desk): void {
  const samples = Object.entries(SAMPLES).map(([name, { title }]) => new Option(title, name));
  const copies = [...shelf.copies].map(([each, { sample, linked }]) => {
    const date = dateOfCopy(each).toLocaleString([], { dateStyle: 'short', timeStyle: 'short' });
    return new Option(`${linked ? 'Link' : 'Copy'}: ${SAMPLES[sample].title}, ${date}`, each);
  });
  const menu = byId<HTMLSelectElement>('sample');
  menu.replaceChildren(...samples);
  if (copies.length > 0) menu.append(create('optgroup', { label: 'Links and copies' }, ...copies));
  menu.value = isCopy(slot) ? slot : work.sample;
  Object.assign(byId('language'), {
    value: work.language,
    disabled: isCopy(slot) || textOf(work.sample, 'c') === undefined,
  });
  byId('about').textContent = work.linked
    ? 'Work from a link, kept apart from your own.'
    : SAMPLES[work.sample].about;
}

export function showState({ slot, work, notice }: Desk, isTrusted: boolean): void {
  byId('notice').textContent = [notice, isTrusted ? '' : UNTRUSTED].join(' ').trim();
  byId('restore').hidden = isCopy(slot) || isOriginal(work);
  byId('discard').hidden = !isCopy(slot);
  byId('share').textContent = 'Copy link';
}
