/** Connects the page's controls. No code of a user's runs on this thread: see page/sandbox.ts. */
import { benchmark } from './page/benchmark.js';
import { Checker } from './page/checker.js';
import { Desk } from './page/desk.js';
import { DeviceMenu } from './page/device-menu.js';
import { Editor } from './page/editor.js';
import { byId } from './page/elements.js';
import { InputsForm } from './page/inputs-form.js';
import { TOO_LARGE } from './page/link.js';
import { Results } from './page/results.js';
import { Runner } from './page/runner.js';
import { closeIdleSandboxes } from './page/sandbox-pool.js';
import { isCopy } from './page/shelf.js';
import { showMenus, showState } from './page/work-bar.js';
import { isOriginal } from './page/work.js';
import type { CodeTarget, Fault, Language, Report, Source } from './protocol.js';
import { SAMPLES } from './samples.js';

type Tab = 'result' | 'gemm' | CodeTarget;

const PAUSE_MILLISECONDS = 250;

const [samples, languages] = ['sample', 'language'].map(byId<HTMLSelectElement>);
const tabs = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
const desk = new Desk();
const checker = new Checker();
const runner = new Runner();
const results = new Results();
const devices = new DeviceMenu(desk.shelf, () => isOriginal(desk.work) && void run());
const generated = new Editor(byId('code-panel'), 'Generated code');
const editor = new Editor(byId('editor'), 'Source', () => edit({ text: editor.text }));
const form = new InputsForm({
  picked: (kernel) => edit({ kernel }),
  typed(key, text) {
    const inputs = Object.entries({ ...desk.work.inputs, [key]: text }).filter(([, each]) => each !== '');
    edit({ inputs: Object.fromEntries(inputs) });
  },
});

let tab: Tab = 'result';
/** Whether the text may be compiled, which for TypeScript runs its top level. */
let isTrusted = false;
let wasLinked = false;
/** The latest that the user chose, since a script has only TypeScript. */
let language: Language = 'c';
let pause: number | undefined;
/** Counts runs, and whatever else takes the place of one. */
let turn = 0;

const target = (): CodeTarget | undefined => (tab === 'result' || tab === 'gemm' ? undefined : tab);

function source(): Source {
  return { ...desk.work, text: editor.text, preset: SAMPLES[desk.work.sample].preset };
}

function mark(fault?: Fault): void {
  editor.mark(fault);
  byId('problem').textContent = fault?.message.split('\n')[0] ?? '';
}

/** What a check and a run both tell of the text. */
function annotate(report: Report): void {
  if (report.kind === 'failed') mark(report.fault);
  if (report.kind !== 'outline') return;
  desk.shelf.markFinished(desk.slot);
  mark();
  if (report.outline) form.show(report.outline, desk.work);
  else form.hide();
}

function check(): void {
  if (!isTrusted) return generated.load('// Press Run first: this text came from a link.', 'c');
  const [wanted, { work }] = [target(), desk];
  checker.check({ kind: 'check', source: source(), target: wanted }, (report) => {
    if (desk.work !== work) return;
    annotate(report);
    if (report.kind === 'code') generated.load(report.text, wanted === 'js' ? 'typescript' : 'c');
    if (report.kind === 'failed' && wanted) generated.load(report.fault.message.replace(/^/gm, '// '), 'c');
  });
}

function edit(changes: Parameters<Desk['edit']>[0]): void {
  const { slot, notice } = desk;
  desk.edit(changes);
  if (desk.slot !== slot) showMenus(desk);
  if (desk.slot !== slot || desk.notice !== notice) void desk.writeAddress();
  showState(desk, isTrusted);
  clearTimeout(pause);
  pause = window.setTimeout(() => {
    void desk.writeAddress();
    check();
  }, PAUSE_MILLISECONDS);
}

function showTab(name: Tab): void {
  tab = name;
  for (const button of tabs) button.ariaSelected = String(button.dataset.tab === name);
  const panel = target() ? 'code' : name;
  for (const each of ['result', 'code', 'gemm']) byId(`${each}-panel`).hidden = each !== panel;
}

async function run(): Promise<void> {
  const own = ++turn;
  runner.stop();
  results.clear('Running…');
  await devices.ready;
  if (own !== turn) return;
  const { work } = desk;
  const ending = await runner.run({ kind: 'run', source: source(), device: devices.value }, (report) => {
    results.show(report);
    // After an edit, its lines are no longer the editor's.
    if (desk.work === work) annotate(report);
  });
  if (ending === 'stopped' && own === turn) results.status = 'Stopped.';
}

function runOnRequest(): void {
  isTrusted = true;
  clearTimeout(pause);
  checker.cancel();
  void desk.writeAddress();
  showState(desk, isTrusted);
  showTab('result');
  void run();
  // On a phone it lies below the editor.
  byId('output').scrollIntoView();
}

/** Only a sample as it came runs unasked: anything else may be a loop that holds the GPU. */
function load(): void {
  const { work } = desk;
  turn++;
  clearTimeout(pause);
  runner.stop();
  checker.cancel();
  if (wasLinked || work.linked) closeIdleSandboxes();
  wasLinked = work.linked;
  isTrusted = !work.linked;
  editor.load(work.text, work.language);
  mark();
  form.hide();
  showMenus(desk);
  showState(desk, isTrusted);
  if (!languages.disabled) language = work.language;
  devices.suggest(SAMPLES[work.sample].device);
  void desk.writeAddress();
  if (isOriginal(work)) void run();
  else results.clear('Press Run to see the result.');
  // Checking TypeScript runs its top level, where a loop that allocates can crash the tab.
  const mayCrash = isTrusted && work.language === 'typescript' && !desk.shelf.hasFinished(desk.slot);
  if (isOriginal(work) ? target() : !mayCrash) check();
  else generated.load('// Press Run first.', 'c');
}

async function openAddress(): Promise<void> {
  clearTimeout(pause);
  if (await desk.openAddress()) load();
}

async function share(): Promise<void> {
  function say(notice: string): void {
    desk.notice = notice;
    showState(desk, isTrusted);
  }
  const fragment = await desk.writeAddress();
  if (fragment === TOO_LARGE) return say('This work is too large for a link. Send its text.');
  try {
    await navigator.clipboard.writeText(new URL(fragment, location.href).href);
    byId('share').textContent = 'Copied';
  } catch {
    say("The browser did not allow copying. The page's address is the link.");
  }
}

samples.onchange = () => {
  if (isCopy(samples.value)) desk.open(samples.value);
  else desk.openSample(samples.value, language);
  load();
};
languages.onchange = () => {
  desk.openSample(desk.work.sample, languages.value as Language);
  load();
};
byId('run').onclick = runOnRequest;
byId('stop').onclick = () => {
  runner.stop();
  if (checker.isBusy) generated.load('// Stopped.', 'c');
  checker.cancel();
};
byId('share').onclick = share;
byId('restore').onclick = () => {
  desk.restoreOriginal();
  showTab('result');
  load();
};
byId('discard').onclick = () => {
  if (!confirm('Discard this copy for good?')) return;
  desk.discardCopy();
  load();
};
byId('benchmark').onclick = async () => {
  const button = byId<HTMLButtonElement>('benchmark');
  button.disabled = true;
  await benchmark(runner, devices).finally(() => (button.disabled = false));
};
for (const button of tabs) {
  button.onclick = () => {
    showTab(button.dataset.tab as Tab);
    if (!target()) return;
    generated.load('// Translating…', 'c');
    check();
  };
}
// Before the editor sees it, which would add a line.
addEventListener(
  'keydown',
  (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    runOnRequest();
  },
  { capture: true },
);
addEventListener('popstate', () => void openAddress());
// A page that the browser had put away heard nothing from other tabs.
for (const event of ['storage', 'pageshow']) {
  addEventListener(event, () => {
    if (!desk.rescue()) return;
    showMenus(desk);
    showState(desk, isTrusted);
    void desk.writeAddress();
  });
}
addEventListener('beforeunload', (event) => {
  if (desk.shelf.hasUnsaved) event.preventDefault();
});

showTab(tab);
void openAddress();
