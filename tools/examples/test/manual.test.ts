/** Runs the manual's samples, each on the driver that its page is about, and holds them to the output that they claim. */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { format } from 'node:util';
import { describeDevice } from '@warpline/conformance';
import { transformSync } from 'esbuild';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { drivers } from '../dist/common.js';
import { scopeOf, SOURCE } from './doc-scope.js';

const ROOT = join(import.meta.dirname, '../../..');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((page) => page.endsWith('.md'))
  .map((page) => ({ page, text: readFileSync(join(ROOT, page), 'utf8') }));

// The guide to drivers quotes a project, and has a test of its own.
const SAMPLES = PAGES.filter(({ page }) => !page.includes('writing-a-driver')).flatMap(({ page, text }) =>
  [...text.matchAll(/```ts\n(.*?)```/gs)].map(({ 1: code, index }) => ({
    place: `${page}:${text.slice(0, index).split('\n').length}`,
    driver: /language: 'cuda'|foreignScale/.test(code) ? 'cuda' : (/drivers\/(\w+)/.exec(page)?.[1] ?? 'cpu'),
    code,
  })),
);

/** Samples that would take minutes are cut down. */
const SHORTER = [
  ["kernels: ['gemm-gpu'], dtypes: ['f32'], seconds: 120", "kernels: ['map'], seconds: 0.1, save: false"],
  ['const n = 8192', 'const n = 96'],
];

const folder = mkdtempSync(join(tmpdir(), 'warpline-manual-'));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, 'kernels'));
for (const file of ['blur.cl', 'kernels/blur.cl']) writeFileSync(join(folder, file), SOURCE);
// NumPy saved this one, in Fortran's order.
copyFileSync(join(import.meta.dirname, 'weights.npy'), join(folder, 'weights.npy'));

const AsyncFunction = (async () => {}).constructor;

async function run(code, device) {
  const shortened = SHORTER.reduce((text, [long, short]) => text.replace(long, short), code);
  const script = transformSync(shortened, {
    loader: 'ts',
    define: { 'import.meta.url': `"file://${folder}/"` },
  }).code;
  const body = script.replace(/^import (\{.*?\}) from (".*?");/gms, 'const $1 = await importOf($2);');
  const printed = [];
  const scope = {
    ...(await import(`@warpline/driver-${device.info.driver}`)),
    ...scopeOf(device),
    importOf: (name) => import(name.replace(/^warpline\//, '@$&')),
    console: { log: (...values) => printed.push(format(...values)) },
  };
  await new AsyncFunction(...Object.keys(scope), `{${body}}`)(...Object.values(scope));
  await device.sync();
  return printed;
}

const bare = (text) => text.replace(/\(\d+\)|\s/g, '');

for (const driver of drivers) {
  await describeDevice(driver, (fixture) => {
    it.for(SAMPLES.filter((sample) => sample.driver === driver.name))(
      '$place',
      async ({ code }, { skip }) => {
        skip(code.includes('createTensorMap'), 'it outlines a launch of hopper.cu, which its driver tests');
        const [device, before] = [await fixture.open(), process.cwd()];
        process.chdir(folder);
        onTestFinished(() => (process.chdir(before), device.close()));
        const claims = [...code.matchAll(/^console\.log.*\/\/ (.*)$/gm)].map(([, claim]) => bare(claim));
        expect((await run(code, device)).map(bare)).toEqual(expect.arrayContaining(claims));
      },
    );
  });
}

it.for(PAGES)('the links of $page lead somewhere', ({ page, text }) => {
  const broken = [...text.matchAll(/\]\(([^):#]*)(?:#([^)]+))?\)/g)].filter(([, file, heading]) => {
    const path = join(ROOT, file ? join(dirname(page), file) : page);
    if (!existsSync(path) || !heading) return !existsSync(path);
    const titles = readFileSync(path, 'utf8').match(/(?<=^#+ ).*/gm);
    return !titles.some(
      (title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-') === heading,
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
