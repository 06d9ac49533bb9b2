/** What a user has made of a sample: the thing that is saved, and that a link carries. */
import * as v from 'valibot';
import type { Language } from '../protocol.js';
import { SAMPLES, textOf } from '../samples.js';

export const Work = v.object({
  sample: v.picklist(Object.keys(SAMPLES)),
  language: v.picklist(['c', 'typescript']),
  text: v.string(),
  kernel: v.string(),
  inputs: v.record(v.string(), v.string()),
  /** Whether it came from a link. No edit changes that. */
  linked: v.boolean(),
});

export type Work = Readonly<v.InferOutput<typeof Work>>;

/** In TypeScript if the sample has no other language. */
export function originalOf(sample: string, wanted: Language): Work {
  const language = textOf(sample, wanted) === undefined ? 'typescript' : wanted;
  return { sample, language, text: textOf(sample, language)!, kernel: '', inputs: {}, linked: false };
}

export function isSame(a: Work, b: Work): boolean {
  const [first, second] = [a, b].map((work) => JSON.stringify(v.parse(Work, work)));
  return first === second;
}

export function isOriginal(work: Work): boolean {
  return isSame(work, originalOf(work.sample, work.language));
}
