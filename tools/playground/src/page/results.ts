/** The Result tab. */
import { LIMITS, type Picture, type Plot, type Report, type Table, type View } from '../protocol.js';
import { byId, create } from './elements.js';

/** Room for the worker's own note that it has left something out. */
const PRINTED_SLACK = 200;

function drawPicture({ width, height, pixels, title }: Picture): HTMLElement {
  const canvas = create('canvas', { width, height, role: 'img', ariaLabel: title || 'The picture' });
  // This keeps it off the GPU, which a kernel may be holding.
  const pen = canvas.getContext('2d', { willReadFrequently: true })!;
  if (pixels.length === 4 * width * height) pen.putImageData(new ImageData(pixels, width), 0, 0);
  canvas.classList.toggle('coarse', width < 256);
  return canvas;
}

function drawTable({ headings, rows }: Table): HTMLElement {
  const row = (tag: 'th' | 'td', cells: readonly string[]): HTMLElement =>
    create('tr', {}, ...cells.map((cell) => create(tag, {}, cell)));
  const body = create('tbody', {}, ...rows.map((cells) => row('td', cells)));
  const table = create('table', {}, create('thead', {}, row('th', headings)), body);
  return create('div', { className: 'rows', tabIndex: 0 }, table);
}

function drawPlot(plot: Plot): HTMLElement {
  const canvas = create('canvas', { role: 'img', ariaLabel: plot.title || 'The plot' });
  void import('./charts.js').then(({ drawLines }) => canvas.isConnected && drawLines(canvas, plot));
  return create('div', { className: 'chart' }, canvas);
}

function draw(view: View): HTMLElement {
  const drawn =
    view.kind === 'picture' ? drawPicture(view) : view.kind === 'table' ? drawTable(view) : drawPlot(view);
  return create('figure', {}, drawn, create('figcaption', {}, view.title));
}

export class Results {
  readonly #views = byId('result');
  readonly #printed = byId('printed');
  #characters = 0;

  set status(text: string) {
    byId('status').textContent = text;
  }

  clear(status: string): void {
    this.status = status;
    this.#characters = 0;
    for (const canvas of this.#views.querySelectorAll('canvas')) canvas.dispatchEvent(new Event('discard'));
    for (const part of [this.#views, this.#printed, byId('failure')]) part.replaceChildren();
  }

  show(report: Report): void {
    switch (report.kind) {
      case 'picture':
      case 'table':
      case 'plot':
        if (this.#views.childElementCount < LIMITS.views) this.#views.append(draw(report));
        break;
      case 'print':
        this.#characters += report.text.length || 1;
        if (this.#characters <= LIMITS.printedCharacters + PRINTED_SLACK) this.#printed.append(report.text);
        break;
      case 'status':
        this.status = report.text;
        break;
      case 'failed':
        this.status = 'It failed.';
        byId('failure').textContent = report.fault.message;
        break;
      default:
    }
  }
}
