import type { DeviceName } from '../protocol.js';
import { byId } from './elements.js';
import type { Shelf } from './shelf.js';

export const DEVICE_TITLES: Readonly<Record<DeviceName, string>> = {
  webgpu: 'WebGPU',
  simd: 'CPU, SIMD',
  basic: 'CPU, plain JavaScript',
  checked: 'CPU, checked',
};

/** A GPU that is stuck in a kernel gives no answer, and the CPU needs none. */
const PATIENCE_MILLISECONDS = 3000;

export class DeviceMenu {
  /** Resolves when the best device has been chosen. */
  readonly ready: Promise<unknown>;
  readonly #menu = byId<HTMLSelectElement>('device');
  readonly #options = new Map(
    Object.entries(DEVICE_TITLES).map(([name, title]) => [name, new Option(title, name)]),
  );
  #picked: DeviceName | undefined;
  #best: DeviceName = 'simd';
  #suggested: DeviceName | undefined;

  constructor(shelf: Shelf, changed: () => void) {
    if (this.#options.has(shelf.device)) this.#picked = shelf.device as DeviceName;
    this.#menu.append(...this.#options.values());
    this.#menu.onchange = () => {
      shelf.device = this.#picked = this.value;
      this.#suggested = undefined;
      changed();
    };
    this.ready = Promise.race([this.#probe(), new Promise((end) => setTimeout(end, PATIENCE_MILLISECONDS))]);
  }

  get value(): DeviceName {
    return this.#menu.value as DeviceName;
  }

  has(name: DeviceName): boolean {
    return !this.#options.get(name)!.disabled;
  }

  /** Chooses a sample's own device, or else goes back to the user's. */
  suggest(name: DeviceName | undefined): void {
    this.#suggested = name;
    this.#menu.value = [name, this.#picked].find((each) => each && this.has(each)) ?? this.#best;
  }

  async #probe(): Promise<void> {
    const adapter = await (navigator.gpu as GPU | undefined)?.requestAdapter().catch(() => null);
    const option = this.#options.get('webgpu')!;
    option.disabled = !adapter;
    if (!adapter) option.text += ' (unavailable)';
    else if (adapter.info.isFallbackAdapter) option.text += ' (in software)';
    else this.#best = 'webgpu';
    this.suggest(this.#suggested);
  }
}
