/** What a page downloads, minified by Vite and gzipped. It is the same whichever device is open. */
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Rolldown } from 'vite';
import type { Result } from '../report.js';

type Chunk = Rolldown.OutputChunk;

/** All the chunks of a page, and those that load with it. */
async function bundle(page: string): Promise<[Chunk[], Chunk[]]> {
  // A host that only times need not have it.
  const { build } = await import('vite');
  const input = fileURLToPath(new URL(page, import.meta.url));
  const built = await build({
    configFile: false,
    logLevel: 'error',
    build: { write: false, rollupOptions: { input } },
  });
  const all = (built as Rolldown.RolldownOutput).output.filter((file) => file.type === 'chunk');
  const first = new Set(all.filter(({ isEntry }) => isEntry));
  for (const { imports } of first)
    for (const chunk of all) if (imports.includes(chunk.fileName)) first.add(chunk);
  return [all, [...first]];
}

export async function benchmarkSize(): Promise<Result[]> {
  const [all, first] = await bundle('least-page.js');
  const [everything, everythingFirst] = await bundle('full-page.js');
  const loadedFor = (module: RegExp): Chunk[] =>
    all.filter(({ facadeModuleId }) => module.test(facadeModuleId ?? ''));
  const [doubles, printing] = [loadedFor(/with-doubles/), loadedFor(/print/)];
  const parts = {
    page: first,
    device: all.filter((chunk) => ![...first, ...doubles, ...printing].includes(chunk)),
    doubles,
    printing,
    'full page': everythingFirst,
    everything,
  };
  return Object.entries(parts).map(([benchmark, chunks]) => {
    const bytes = chunks.reduce((sum, { code }) => sum + gzipSync(code, { level: 9 }).length, 0);
    const warpline = { name: 'Warpline', device: 'a browser', value: bytes / 1000 };
    return { benchmark, driver: 'webgpu', kind: 'gpu', unit: 'kB', warpline, peers: [] };
  });
}
