/** One build of the playground, its two hosts, and what a visitor does on the page. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { chromium } from 'playwright-core';
import { build, preview } from 'vite';
import { beforeAll, onTestFinished } from 'vitest';
import { executablePath, OFFLINE } from '../../../packages/driver-cpu/test/find-chromium.js';

const FOLDER = '/some/folder/';
/** No worker here lives long enough to repay V8 for optimizing our compiler. */
const NO_OPTIMIZER = '--js-flags=--max-opt=1';

/** `isolated` is served as by `npm run playground`, and `plain` from a folder of a host that sends no special header. */
export function serveSite() {
  const site = { isolated: '', plain: '', requests: [] };
  beforeAll(async () => {
    const outDir = await mkdtemp(join(tmpdir(), 'warpline-site-'));
    const common = {
      root: join(import.meta.dirname, '..'),
      logLevel: 'error',
      build: { outDir },
      preview: { host: '127.0.0.1', port: 0, cors: false },
    };
    await build(common);
    const servers = [await preview(common), await preview({ ...common, configFile: false, base: FOLDER })];
    [site.isolated, site.plain] = servers.map(({ resolvedUrls }) => resolvedUrls.local[0]);
    servers[1].httpServer.prependListener('request', ({ url }) => site.requests.push(url));
    return () => Promise.all([...servers.map((each) => each.close()), rm(outDir, { recursive: true })]);
  });
  return site;
}

/** Gives a function that opens an address in a new tab. A new profile takes seconds, so tests share one, and empty it. */
export function launchBrowser(flags) {
  let context;
  beforeAll(async () => {
    const browser = await chromium.launch({ executablePath, args: [...flags, ...OFFLINE, NO_OPTIMIZER] });
    context = await browser.newContext({ viewport: { width: 820, height: 480 } });
    context.setDefaultTimeout(60_000);
    // This keeps the window open, which takes a second to make.
    await context.newPage();
    return () => browser.close();
  });
  return async (address, prepare) => {
    const page = await context.newPage();
    onTestFinished(async () => {
      await page.evaluate(() => localStorage.clear()).catch(() => 'Storage is refused.');
      await page.close();
    });
    await prepare?.(page);
    await page.goto(address);
    await page.locator('#status', { hasText: /^(?!Running)./ }).waitFor();
    return page;
  };
}

export const packed = (json) => `#work=${deflateSync(json).toString('base64url')}`;

/** It claims to be the reader's own, which must not be believed. */
export const linkTo = (text, language = 'typescript') =>
  packed(JSON.stringify({ sample: 'saxpy', language, text, kernel: '', inputs: {}, linked: false }));

export const ended = (page) => page.locator('#status', { hasText: /^Ran |failed/ }).textContent();

export async function choose(page, choices) {
  for (const [id, value] of Object.entries(choices)) await page.selectOption(`#${id}`, value);
}

export async function type(page, text) {
  const source = page.getByLabel('Source', { exact: true });
  await source.press('Control+A');
  await source.evaluate((element, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  }, text);
}

export async function start(page, text) {
  if (text !== undefined) await type(page, text);
  await page.keyboard.press('Control+Enter');
}

export async function run(page, text) {
  await start(page, text);
  return ended(page);
}

export const textIn = async (page) => (await page.locator('#editor .cm-line').allTextContents()).join('\n');
export const markedWord = (page) => page.locator('.cm-lintRange-error').textContent();
export const markedLine = (page) => page.locator('.cm-line:has(.cm-lintRange-error)').textContent();

export const column = (page, name) =>
  page.locator('#result table').evaluate(({ rows: [head, ...rows] }, name) => {
    const at = [...head.cells].findIndex(({ textContent }) => textContent === name);
    return rows.map(({ cells }) => cells[at].textContent).filter(Boolean);
  }, name);

/** The mean of each colour, over the whole picture. */
export const meanColor = (page) =>
  page.locator('#result canvas').evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const sums = [0, 0, 0, 0];
    for (let at = 0; at < data.length; at++) sums[at % 4] += data[at];
    return sums.slice(0, 3).map((sum) => sum / (data.length / 4));
  });
