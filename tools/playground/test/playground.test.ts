import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { describeWithChromium } from '../../../packages/driver-cpu/test/chromium.js';
import { WITH_WEBGPU, WITHOUT_WEBGPU } from '../../../packages/driver-cpu/test/find-chromium.js';
import {
  choose,
  column,
  ended,
  launchBrowser,
  linkTo,
  markedLine,
  markedWord,
  meanColor,
  packed,
  run,
  serveSite,
  start,
  textIn,
  type,
} from './visitor.js';

const SAXPY = '#sample=saxpy&language=c';
const SAXPY_TS = '#sample=saxpy&language=typescript';
const IMPORTS =
  "import { defineKernel, defineFunction, f32, input, output, u32 } from '@warpline/core/kernel';";
const SEVEN = 'kernel void seven(global int *y, uchar size) { y[get_global_id(0)] = 7; }';
const ENDLESS = 'kernel void endless(volatile global uint *y) { while (y[0] == 0) {} }';
const FIRST_COPY = { index: 9 };
const SOON = { timeout: 30_000 };

const script = (body) => `import { device, picture, plot } from 'playground';\n${body}`;
const printed = (page) => page.textContent('#printed');
const sandboxes = (page) => page.locator('iframe').count();
const saved = (page) => page.evaluate(() => Object.values(localStorage).join());
const shared = async (page) => (await page.waitForURL(/#work=/), page.url());

describeWithChromium('the playground', () => {
  const site = serveSite();

  describe('without WebGPU', () => {
    const visit = launchBrowser(WITHOUT_WEBGPU);

    it('keeps work for each sample over a reload, a way back and a new visit, and restores the original', async () => {
      const page = await visit(site.plain + SAXPY);
      expect(await page.textContent('#device [value=webgpu]:disabled')).toContain('unavailable');
      const original = await textIn(page);
      await type(page, '// at first');
      await shared(page);
      await type(page, SEVEN);
      await choose(page, { device: 'basic' });
      await page.reload();
      await expect.poll(() => textIn(page), SOON).toBe(SEVEN);
      expect(await page.inputValue('#device')).toBe('basic');
      expect(await page.textContent('#notice')).toBe('');
      await page.getByLabel('y: Length').fill('3');
      await page.goto('about:blank');
      await page.goBack();
      expect(await page.getByLabel('y: Length').inputValue()).toBe('3');
      await choose(page, { sample: 'race' });
      expect(await textIn(page)).toContain('partial');
      await choose(page, { sample: 'saxpy' });

      const later = await visit(site.plain);
      expect(await textIn(later)).toBe(SEVEN);
      await later.click('#restore');
      expect(await textIn(later)).toBe(original);
      await later.reload();
      await expect.poll(() => textIn(later), SOON).toBe(original);
      await choose(later, { sample: FIRST_COPY });
      expect(await textIn(later)).toBe(SEVEN);
      expect(await later.getByLabel('y: Length').inputValue()).toBe('3');
    });

    it('keeps what a tab shows when another replaces it, and makes no copy twice', async () => {
      const first = await visit(site.plain + SAXPY);
      await type(first, '// first');
      const second = await visit(await shared(first));
      expect(await second.textContent('#notice')).toBe('');
      await type(second, '// second');
      await first.locator('#notice', { hasText: 'now a copy' }).waitFor();
      await type(second, '// first');
      await second.click('#restore');
      expect(await second.locator('#sample optgroup option').count()).toBe(1);
      await choose(second, { sample: FIRST_COPY });
      expect(await textIn(second)).toBe('// first');
    });

    it("keeps both tabs' work on one sample", async () => {
      const first = await visit(site.plain + SAXPY);
      const second = await visit(site.plain + SAXPY);
      await type(first, '// first');
      await expect.poll(() => saved(second)).toContain('first');
      await type(second, '// second');
      expect(await second.textContent('#notice')).toContain('now a copy');
      await type(first, '// first again');
      await shared(second);
      await second.reload();
      await expect.poll(() => textIn(second), SOON).toBe('// second');
      await choose(second, { sample: 'saxpy' });
      expect(await textIn(second)).toBe('// first again');
      await choose(second, { sample: FIRST_COPY });
      expect(await textIn(second)).toBe('// second');
    });

    it.each(
      Object.entries({
        full: () => {
          if (window !== top) return;
          for (let size = 2 ** 22, key = 0; size >= 1; key++) {
            try {
              localStorage.setItem(key, 'x'.repeat(size));
            } catch {
              size /= 2;
            }
          }
        },
        refused: () =>
          Object.defineProperty(window, 'localStorage', {
            get() {
              throw new DOMException('Denied', 'SecurityError');
            },
          }),
      }),
    )('says that storage is %s, and loses nothing', async (_, before) => {
      const page = await visit(site.plain + SAXPY, (tab) => tab.addInitScript(before));
      page.on('dialog', (dialog) => dialog.accept());
      await type(page, SEVEN);
      expect(await page.textContent('#notice')).toContain('only in this tab');
      await choose(page, { sample: 'race' });
      await page.waitForURL(/sample=race/);
      await choose(page, { sample: 'saxpy' });
      expect(await page.textContent('#notice')).toContain('only in this tab');
      await shared(page);
      await page.reload();
      await expect.poll(() => textIn(page), SOON).toBe(SEVEN);
    });

    it('asks for the inputs of a pasted kernel, and sends them in a link', async () => {
      const page = await visit(site.plain + SAXPY);
      await run(
        page,
        `${SEVEN}
typedef struct { float by; int plus; } Step;
kernel void flip(Step step, float2 v, global const float *x, global float *y, local float *tile,
    global long *big, global half *h, global float3 *three) {
  int i = get_global_id(0), id = get_local_id(0);
  tile[id] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[i] = tile[get_local_size(0) - 1 - id] * step.by;
  big[i] += step.plus;
  vstore_half(v.y, i, h);
  three[i] *= 2;
  if (i == 0) printf("<b>%d</b>\\n", step.plus);
}`,
      );
      expect(await column(page, 'y')).toEqual(Array(256).fill('7'));
      await choose(page, { kernel: 'flip' });
      const fields = {
        'step: Fields': '{ "by": 1e-6, "plus": 2 }',
        'v: Value': '(1, 0.1f)',
        'Launch: Work-items': '4',
        'Launch: In a group': '2',
        'x: Values': '[1.5,\t2 3; oops]',
        'big: Values': '9007199254740993',
        'three: Values': 'index',
      };
      for (const [label, text] of Object.entries(fields)) await page.getByLabel(label).fill(text);
      await run(page);
      expect(await page.textContent('#failure')).toBe('The buffer x has "oops", which is not a number.');
      await page.getByLabel('x: Values').fill('[1.5,\t2 3; −4]');
      await run(page);

      const reader = await visit(await shared(page));
      expect(await run(reader)).toMatch(/^Ran flip in/);
      expect(await column(reader, 'y')).toEqual(['2e-6', '1.5e-6', '-4e-6', '3e-6']);
      expect(await column(reader, 'big')).toEqual(Array(4).fill('9007199254740995'));
      expect(await column(reader, 'h')).toEqual(Array(4).fill('0.09998'));
      expect(await column(reader, 'three.z')).toEqual(['4', '10', '16', '22']);
      expect(await printed(reader)).toBe('<b>2</b>\n');
    });

    it("guesses each kernel's own axes, refuses an empty launch, and leaves the editor room", async () => {
      const page = await visit(site.plain + SAXPY);
      const size = page.getByLabel('Launch: Work-items');
      await run(
        page,
        `int row() { return get_global_id(1); }
kernel void line(global int *y) { y[get_global_id(0)] += 1; }
kernel void grid(global int *y) { y[16 * row() + get_global_id(0)] = row(); }`,
      );
      expect((await column(page, 'y')).slice(0, 3)).toEqual(['1', '2', '3']);
      await choose(page, { kernel: 'grid' });
      await expect.poll(() => size.getAttribute('placeholder'), SOON).toBe('16, 16');
      await size.fill('1,000');
      await run(page);
      expect(await page.textContent('#failure')).toContain('1 by 0');
      await page.setViewportSize({ width: 844, height: 390 });
      expect((await page.locator('#editor').boundingBox()).height).toBeGreaterThan(100);
    });

    it.each(['@warpline/', 'warpline/'])("runs the README's example, importing from %s", async (prefix) => {
      const readme = await readFile(new URL('../../../README.md', import.meta.url), 'utf8');
      const page = await visit(site.plain + SAXPY_TS);
      await run(page, /```ts\n([^]*?)```/.exec(readme)[1].replaceAll('@warpline/', prefix));
      expect(await printed(page)).toContain('9, 16, 16, 33');
    });

    it("only shows a link's text, edited or not, and runs it apart from the page", async () => {
      const page = await visit(site.plain + SAXPY_TS);
      await type(page, '// mine');
      const probe = script(`const tries = {
  database: () => indexedDB.open('any'),
  caches: () => caches.keys(),
  fetch: () => fetch('${site.plain}leak', { mode: 'no-cors' }),
  script: () => importScripts('${site.plain}leak'),
  module: () => import('${site.plain}leak'),
};
for (const [name, attempt] of Object.entries(tries))
  try { await attempt(); console.log(name); } catch {}
console.log(origin, typeof document, typeof localStorage);`);
      await page.goto(site.plain + linkTo(probe));
      await page.locator('#notice', { hasText: 'until you press Run' }).waitFor();
      await page.getByRole('tab', { name: 'WGSL' }).click();
      await choose(page, { device: 'basic' });
      await type(page, `${probe} // edited`);
      await page.waitForTimeout(400);
      expect(await page.getByLabel('Generated code').textContent()).toContain('Press Run first');
      expect([await page.textContent('#problem'), await printed(page)]).toEqual(['', '']);

      const later = await visit(site.plain);
      expect(await textIn(later)).toBe(`${probe} // edited`);
      expect(await sandboxes(later)).toBe(0);
      expect(await run(later)).toMatch(/^Ran the script/);
      expect(await printed(later)).toBe('null undefined undefined\n');
      expect(site.requests.filter((url) => url.includes('leak'))).toEqual([]);
      await later.reload();
      await later.locator('#notice', { hasText: 'until you press Run' }).waitFor();
      expect(await sandboxes(later)).toBe(0);
      await choose(later, { sample: 'saxpy', language: 'typescript' });
      expect(await textIn(later)).toBe('// mine');
    });

    it('says what is wrong with a link', async () => {
      const page = await visit(site.plain + SAXPY);
      await type(page, '// mine');
      const good = linkTo(SEVEN, 'c');
      for (const [fragment, message] of [
        [good.slice(0, -4), 'cut short'],
        [packed(`"${' '.repeat(2e6)}"`), 'too large'],
        [good.slice(0, 40) + (good[40] === 'A' ? 'B' : 'A') + good.slice(41), 'damaged'],
        [`#work=${'A'.repeat(70_000)}`, 'too large'],
        [packed('{"sample":"constructor"}'), 'damaged'],
        ['#sample=constructor', 'not here'],
        ['#work=%%%', 'damaged'],
      ]) {
        await page.evaluate((hash) => void (location.hash = hash), fragment);
        await expect.poll(() => page.textContent('#notice'), SOON).toContain(message);
        expect(await textIn(page)).toBe('// mine');
      }
      await type(page, `// ${randomBytes(60_000).toString('base64').replace(/.{80}/g, '$&\n// ')}`);
      await page.click('#share');
      await expect.poll(() => page.textContent('#notice'), SOON).toContain('too large for a link');
    });

    it.each([
      ['plain', ['checked', 'basic', 'simd']],
      ['isolated', ['simd']],
    ])('stops an endless kernel from the %s host, and runs the next', async (host, devices) => {
      const page = await visit(site[host] + SAXPY);
      for (const device of devices) {
        await type(page, ENDLESS);
        await choose(page, { device });
        await start(page);
        await page.getByText('Inputs of endless').waitFor();
        await page.waitForTimeout(300);
        expect(await page.textContent('#status')).toBe('Running…');
        await page.click('#stop');
        expect(await page.textContent('#status')).toBe('Stopped.');
        expect(await page.isDisabled('#stop')).toBe(true);
        await run(page, SEVEN);
        expect((await column(page, 'y'))[0]).toBe('7');
      }
      const hasThreads =
        host === 'isolated' && (await page.evaluate(() => navigator.hardwareConcurrency > 1));
      expect(/with \d+ threads/.test(await ended(page))).toBe(hasThreads);
      // All that were stopped are gone, and one is kept for the next run.
      await expect.poll(() => page.workers().length, SOON).toBe(1);
    });

    it('outlives a loop at the top of a file, saved or typed, and floods', async () => {
      const page = await visit(site.plain + SAXPY_TS);
      await type(page, 'for (;;) {}');
      await page.reload();
      await expect.poll(() => textIn(page), SOON).toBe('for (;;) {}');
      expect(await sandboxes(page)).toBe(0);
      await type(
        page,
        `${IMPORTS}\nconst fine = defineKernel({ y: output(f32) }, ({ y }) => { y[0] = 1; });`,
      );
      await page.getByText('Inputs of fine').waitFor();
      await page.reload();
      await page.getByText('Inputs of fine').waitFor();
      await type(page, 'for (;;) {}');
      await page.click('#stop');
      expect(await page.isDisabled('#stop')).toBe(true);
      expect(await sandboxes(page)).toBe(0);
      await type(page, 'for (;;) {} ');
      await page.waitForTimeout(1000);
      await type(page, 'const a = ;');
      expect(await page.locator('#problem:not(:empty)').textContent()).toBe('Line 1: Unexpected token');

      await start(page, script("for (;;) console.log('<img src=x>');"));
      await page.locator('#printed', { hasText: 'Later output is left out' }).waitFor();
      await page.click('#stop');
      expect(await page.locator('#printed *').count()).toBe(0);
      await run(page, script('await plot([[1, 2]]);'));
      expect(await page.textContent('#failure')).toContain('other than a number at index 0');
      await run(
        page,
        script("for (let i = 0; i < 20; i++) await plot([i]); throw new Error('<i>'.repeat(1e6));"),
      );
      expect(await page.locator('figure').count()).toBe(16);
      expect(await page.textContent('#failure')).toMatch(/^Line 2: (<i>){3000,3400}/);
      await run(
        page,
        script(`const send = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function () { for (;;) send.call(this, { kind: 'status', text: 'x' }); };
console.log();`),
      );
      expect(await page.textContent('#failure')).toContain('more than the page can show');
    });

    it("marks faults at the editor's line as they are typed, in the user's words", async () => {
      const page = await visit(site.plain + SAXPY_TS);
      const kernel = (schema, line, more = '') => `${IMPORTS}
interface Unused { a: number }
${more}
export default defineKernel(
  {
    y: ${schema},
  },
  ({ y }, t) => {
    const first: number = 0; ${line}
  },
);`;
      for (const [text, word, message] of [
        [kernel('output(f23)', ''), 'f23', 'Line 6: f23 is not defined. Did you mean f32?'],
        [
          kernel('inout(f32)', ''),
          'inout',
          "Line 6: inout is not defined. Import it from '@warpline/core/kernel'.",
        ],
        [kernel("output('f32')", ''), 'output', `Line 6: defineKernel: schema.y's element type is "f32"`],
        [kernel('u32(3)', ''), 'u32', 'Line 6: TypeError: u32 is not a function'],
        [
          kernel('output(f32)', 'y[first as number] = u32(1);'),
          'u32',
          "Line 9: 'u32' is not defined in the kernel",
        ],
        [kernel('ouput(f32)', '').replace('output', 'ouput'), 'ouput', 'named ouput. Did you mean output?'],
        [kernel('f32', '', 'let twice; let twice;'), 'twice', "Line 3: Identifier 'twice' has already"],
        [script("import fs from 'node:fs';\nfs;"), "'", "Line 2: 'node:fs' cannot be imported here"],
        [
          `${IMPORTS}\n\nconst h = defineFunction([f32], f32, (x: number) => x + nope);
defineKernel({ y: output(f32) }, ({ y }, t) => { y[0] = t.helpers.h(1); }, { helpers: { h } });`,
          'nope',
          "Line 3: 'nope' is not defined",
        ],
      ]) {
        await type(page, text);
        await expect.poll(() => page.textContent('#problem'), SOON).toContain(message);
        expect(await markedWord(page)).toBe(word);
      }
      await run(
        page,
        script(
          "import { arange, map } from '@warpline/array';\n\nmap((x) => x * k, [arange(device, 'f32', 2)]);",
        ),
      );
      expect(await page.textContent('#failure')).toMatch(/^Line 4: 'k' is not defined/);
      await choose(page, { language: 'c' });
      await ended(page);
      await type(page, 'kernel void k(global uint *y) {\n  y[0] = nope;\n}');
      expect(await markedWord(page)).toBe('nope');
      await type(page, '\uFEFFkernel void k(global uint *y) { y[0]=zork; }');
      await expect.poll(() => markedWord(page), SOON).toBe('zork');
    });

    it('marks the race in both languages, and gives the sums once the barrier is back', async () => {
      const page = await visit(`${site.plain}#sample=race`);
      for (const [language, line] of Object.entries({ c: 8, typescript: 12 })) {
        if (language !== 'c') await choose(page, { language });
        await ended(page);
        const both = new RegExp(`^Line ${line}: total: data race[^]*\nLine ${line}: note`);
        expect(await page.textContent('#failure')).toMatch(both);
        expect(await markedLine(page)).toContain('partial[id] +=');
        await run(page, (await textIn(page)).replace('// ', ''));
        expect(await column(page, 'sums')).toEqual(
          [...Array(8).keys()].map((group) => `${2016 + 4096 * group}`),
        );
      }
    });

    it('shows the same n-body table in both languages, the code for each target, and a run from there', async () => {
      const page = await visit(`${site.plain}#sample=nbody`);
      const pulls = async () => (await ended(page), await column(page, 'accelerations.w')).map(Number);
      const expected = await pulls();
      const lanes = await Promise.all([...'xyz'].map((lane) => column(page, `accelerations.${lane}`)));
      expect(expected[0]).toBeCloseTo(Math.hypot(...lanes.map(([first]) => first)), 2);
      await choose(page, { language: 'typescript' });
      expect(await pulls()).toEqual(expected.map((value) => expect.closeTo(value, 1)));
      const marks = {
        WGSL: 'var<storage',
        CUDA: 'static_assert',
        OpenCL: 'global',
        JavaScript: 'use strict',
      };
      for (const [name, text] of Object.entries(marks)) {
        await page.getByRole('tab', { name }).click();
        await expect.poll(() => page.getByLabel('Generated code').textContent(), SOON).toContain(text);
      }
      await run(page);
      expect(await page.locator('#result table').isVisible()).toBe(true);
    });

    it('runs the scripts, and brings the result into view on a phone', async () => {
      const page = await visit(`${site.plain}#sample=walks`, (tab) =>
        tab.setViewportSize({ width: 390, height: 800 }),
      );
      const figure = async () => (await ended(page), Number(/\d+\.\d+/.exec(await printed(page))));
      expect(Math.abs((await figure()) - 20)).toBeLessThan(1);
      await choose(page, { sample: 'regression' });
      expect(await figure()).toBeLessThan(0.12);
      await expect.poll(async () => Math.min(...(await meanColor(page))), SOON).toBeGreaterThan(1);

      await choose(page, { sample: 'diffraction' });
      await page.click('#run');
      await ended(page);
      // The middle of the transform is the area of the opening, a hexagon of inner radius 14.
      const brightest = Number(/to ([\d.]+)$/.exec(await page.textContent('figcaption'))[1]);
      expect(brightest).toBeCloseTo(Math.log1p(2 * Math.sqrt(3) * 14 ** 2), 1);
      const { y, height } = await page.locator('#result canvas').boundingBox();
      expect([y > 0, y + height < 740]).toEqual([true, true]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    });
  });

  describe('with WebGPU', () => {
    const visit = launchBrowser(WITH_WEBGPU);

    it('draws the same pictures in both languages, on the CPU and on WebGPU', async () => {
      const page = await visit(site.isolated);
      const color = async (choice, device) => {
        await choose(page, choice);
        expect(await ended(page)).toMatch(device);
        return meanColor(page);
      };
      const near = (means) => means.map((mean) => expect.closeTo(mean, -0.5));
      const mandelbrot = await color({}, /CPU/);
      expect(await color({ language: 'typescript' }, /CPU/)).toEqual(near(mandelbrot));
      const blur = await color({ sample: 'blur' }, /CPU/);
      expect(Math.min(...mandelbrot, ...blur)).toBeGreaterThan(20);
      expect(await color({ device: 'webgpu' }, /swiftshader/i)).toEqual(near(blur));
      expect(await color({ language: 'c' }, /swiftshader/i)).toEqual(near(blur));
      expect(await color({ sample: 'mandelbrot' }, /swiftshader/i)).toEqual(near(mandelbrot));
    });

    it('draws frames that differ on the device that it shares, in both languages', async () => {
      const page = await visit(`${site.plain}#sample=ripples`);
      const drawing = () => page.locator('#status', { hasText: /^Frame ([2-9]|\d\d)/ }).waitFor();
      const frame = async () => page.screenshot({ clip: await page.locator('iframe:visible').boundingBox() });
      await drawing();
      const first = await frame();
      // A blank canvas compresses to almost nothing.
      expect(first.length).toBeGreaterThan(30_000);
      await expect.poll(async () => first.equals(await frame()), SOON).toBe(false);
      await choose(page, { language: 'typescript' });
      await drawing();
    });

    it("runs a link's script on WebGPU with no network, and measures GEMM", async () => {
      const text = script(`import { arange } from '@warpline/array';
await picture(arange(device, 'f32', 6).reshape([2, 3]));
console.log(device.info.driver, origin, await fetch('${site.plain}leak', { mode: 'no-cors' }).catch(() => 'refused'));`);
      const page = await visit(site.plain + linkTo(text));
      await choose(page, { device: 'webgpu' });
      await run(page);
      expect(await printed(page)).toBe('webgpu null refused\n');
      expect(await page.textContent('figcaption')).toBe('Values from 0 to 5');

      await page.getByRole('tab', { name: 'GEMM' }).click();
      await page.click('#benchmark');
      await page.locator('#benchmark:enabled').waitFor({ timeout: 100_000 });
      expect(await page.textContent('#gemm-status')).toMatch(/Plain loop: \d.*CPU, SIMD: \d.*WebGPU: \d/);
    });
  });
});
