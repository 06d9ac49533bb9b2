/** The choice of kernel, and its launch size and arguments. A blank field shows its default. */
import type { Field, Outline } from '../protocol.js';
import { byId, create } from './elements.js';
import type { Work } from './work.js';

const VIEWS = ['table', 'plot', 'picture', 'hidden'];

type Control = HTMLInputElement | HTMLSelectElement;

export class InputsForm {
  readonly #details = byId<HTMLDetailsElement>('inputs');
  readonly #picker = byId<HTMLSelectElement>('kernel');
  readonly #typed: (key: string, text: string) => void;
  readonly #controls = new Map<string, Control>();
  #shape = '';
  #hadPreset: boolean | undefined;

  constructor(actions: {
    readonly picked: (kernel: string) => void;
    readonly typed: (key: string, text: string) => void;
  }) {
    this.#typed = actions.typed;
    this.#picker.onchange = () => actions.picked(this.#picker.value);
  }

  hide(): void {
    this.#details.hidden = byId('picker').hidden = true;
    this.#shape = '';
    this.#hadPreset = undefined;
  }

  show({ kernels, chosen, rows, hasPreset }: Outline, { inputs }: Work): void {
    this.#details.hidden = false;
    byId('picker').hidden = kernels.length < 2;
    byId('inputs-title').textContent = `Inputs of ${chosen}`;
    if (hasPreset !== this.#hadPreset) this.#details.open = !hasPreset || Object.keys(inputs).length > 0;
    this.#hadPreset = hasPreset;

    // Controls are kept while they fit, so that the one being typed in keeps the focus.
    const shape = JSON.stringify([kernels, rows], (key, value: unknown) => (key === 'fallback' ? '' : value));
    if (shape !== this.#shape) {
      this.#shape = shape;
      this.#controls.clear();
      this.#picker.replaceChildren(...kernels.map((name) => new Option(name, name)));
      byId('fields').replaceChildren(...rows.map((row) => this.#row(row, inputs)));
    }
    this.#picker.value = chosen;
    for (const { key, fallback } of rows.flatMap(({ fields }) => fields)) {
      const control = this.#controls.get(key)!;
      if (control instanceof HTMLInputElement) control.placeholder = fallback;
      else control.value = inputs[key] ?? fallback;
    }
  }

  #row({ name, type, fields }: Outline['rows'][number], inputs: Work['inputs']): HTMLElement {
    const heading = create('div', {}, create('b', {}, name), create('small', {}, type));
    const labels = fields.map((field) =>
      create('label', {}, field.label, this.#control(name, field, inputs)),
    );
    return create('div', { className: 'row' }, heading, ...labels);
  }

  #control(name: string, { key, label, offers }: Field, inputs: Work['inputs']): Control {
    const control =
      offers === 'views'
        ? create('select', {}, ...VIEWS.map((view) => new Option(view)))
        : create('input', { value: inputs[key] ?? '', spellcheck: false, autocapitalize: 'off' });
    if (offers === 'fills') control.setAttribute('list', 'fills');
    control.ariaLabel = `${name}: ${label}`;
    control.oninput = () => this.#typed(key, control.value);
    this.#controls.set(key, control);
    return control;
  }
}
