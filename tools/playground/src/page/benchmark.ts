/** The GEMM tab. */
import { DEVICE_TITLES, type DeviceMenu } from './device-menu.js';
import { byId } from './elements.js';
import type { Runner } from './runner.js';

export async function benchmark(runner: Runner, devices: DeviceMenu): Promise<void> {
  const say = (text: string): void => void (byId('gemm-status').textContent = text);
  const { drawSpeeds } = await import('./charts.js');
  const speeds = new Map<string, Map<number, number>>();
  for (const device of ['loop', 'simd', 'webgpu'] as const) {
    if (device !== 'loop' && !devices.has(device)) continue;
    const title = device === 'loop' ? 'Plain loop' : DEVICE_TITLES[device];
    const bySide = new Map<number, number>();
    speeds.set(title, bySide);
    say(`Measuring ${title}…`);
    const ending = await runner.run({ kind: 'benchmark', device }, (report) => {
      if (report.kind === 'failed') say(report.fault.message);
      if (report.kind !== 'speed') return;
      bySide.set(report.side, report.gflops);
      drawSpeeds(byId('gemm-chart'), speeds);
    });
    if (ending === 'stopped') say('Stopped.');
    if (ending !== 'done') return;
  }
  const best = [...speeds].map(([title, bySide]) => `${title}: ${Math.max(...bySide.values()).toFixed(1)}`);
  say(`Best GFLOP/s. ${best.join('; ')}. Sizes that would take long are left out.`);
}
