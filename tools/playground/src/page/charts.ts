/** Loaded with the first chart. */
import { Chart } from 'chart.js/auto';
import type { Plot } from '../protocol.js';

const COLORS = ['#e5c07b', '#61afef', '#98c379', '#e06c75', '#c678dd', '#56b6c2', '#d19a66', '#dde2ea'];
const OPTIONS = { maintainAspectRatio: false, animation: false } as const;

Object.assign(Chart.defaults, { color: '#dde2ea', borderColor: '#383e4a' });

export function drawLines(canvas: HTMLCanvasElement, { series }: Plot): void {
  const datasets = series.map(({ name, x, y, dots }, index) => ({
    label: name,
    data: y.map((value, at) => ({ x: x[at], y: Number.isFinite(value) ? value : NaN })),
    showLine: !dots,
    pointRadius: dots || y.length === 1 ? 2 : 0,
    borderWidth: dots ? 0 : 2,
    borderColor: COLORS[index],
    backgroundColor: COLORS[index],
  }));
  const interaction = { mode: 'nearest', intersect: false } as const;
  const options = { ...OPTIONS, interaction, scales: { x: { bounds: 'data' } } } as const;
  const chart = new Chart(canvas, { type: 'scatter', data: { datasets }, options });
  // The library holds on to every chart until it is told.
  canvas.addEventListener('discard', () => chart.destroy());
}

/** GFLOP/s by contender, and then by side. */
export function drawSpeeds(
  canvas: HTMLCanvasElement,
  speeds: ReadonlyMap<string, ReadonlyMap<number, number>>,
): void {
  Chart.getChart(canvas)?.destroy();
  const labels = [...new Set([...speeds.values()].flatMap((bySide) => [...bySide.keys()]))];
  const datasets = [...speeds].map(([label, bySide], index) => ({
    label,
    data: [...bySide.values()],
    backgroundColor: COLORS[index],
  }));
  const axis = (text: string): object => ({ title: { display: true, text } });
  const scales = { x: axis('Side of the matrices'), y: axis('GFLOP/s') };
  new Chart(canvas, { type: 'bar', data: { labels, datasets }, options: { ...OPTIONS, scales } });
}
