/** The way to the page, for the console too. What would pass the page's limits is dropped here, and said to be. */
import { format } from 'node-inspect-extracted';
import { LIMITS, type Report, type View } from '../protocol.js';

let page: MessagePort;
let [prints, characters, views] = [0, 0, 0];

export function report(message: Report): void {
  page.postMessage(message);
}

const isFull = (): boolean => prints >= LIMITS.prints || characters >= LIMITS.printedCharacters;

function print(...values: unknown[]): void {
  if (isFull()) return;
  const text = `${format(...values).slice(0, LIMITS.printedCharacters - characters)}\n`;
  prints++;
  characters += text.length;
  report({ kind: 'print', text });
  if (isFull()) report({ kind: 'print', text: '[Later output is left out.]\n' });
}

export function show(view: View): void {
  if (views++ < LIMITS.views) report(view);
  else if (views === LIMITS.views + 1)
    print(`[Only the first ${LIMITS.views} pictures and plots are shown.]`);
}

/** Each job may show as much as the first. */
export function startJob(): void {
  prints = characters = views = 0;
  report({ kind: 'started' });
}

export function connect(port: MessagePort): void {
  page = port;
  // A kernel's printf goes to the console by default.
  for (const level of ['log', 'info', 'warn', 'error', 'debug', 'dir', 'table'] as const)
    console[level] = print;
}
