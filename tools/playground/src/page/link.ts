/** Work as the fragment of an address, which a browser sends to no server. */
import { fromBase64url, toBase64url } from '@exodus/bytes/base64.js';
import * as v from 'valibot';
import { SAMPLES } from '../samples.js';
import { isOriginal, originalOf, Work } from './work.js';

const MAX_LINK_CHARACTERS = 64_000;
const MAX_WORK_BYTES = 500_000;
/** In place of the work, so that its reader is not shown the sample as if that had been sent. */
export const TOO_LARGE = '#work=too-large';

export async function fragmentOf(work: Work): Promise<string> {
  if (isOriginal(work)) return `#sample=${work.sample}&language=${work.language}`;
  const json = new Blob([JSON.stringify(work)]);
  if (json.size > MAX_WORK_BYTES) return TOO_LARGE;
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream('deflate')),
  ).arrayBuffer();
  const code = toBase64url(new Uint8Array(packed));
  return code.length > MAX_LINK_CHARACTERS ? TOO_LARGE : `#work=${code}`;
}

/** The format has a checksum, so a link that was cut or changed fails. A short one may unpack to any size. */
async function unpack(code: string): Promise<unknown> {
  let bytes = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((bytes += chunk.length) > MAX_WORK_BYTES) controller.error(new RangeError());
      else controller.enqueue(chunk);
    },
  });
  const packed = new Blob([fromBase64url(code)]).stream();
  const json = new Response(
    packed.pipeThrough(new DecompressionStream('deflate')).pipeThrough(bounded),
  ).json();
  return json.catch(() => (bytes > MAX_WORK_BYTES ? TOO_LARGE : undefined));
}

/** The work, or why it cannot be read, or nothing if the fragment names none. */
export async function workOf(fragment: string): Promise<Work | string | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const [code, sample] = [fields.get('work'), fields.get('sample')];
  if (code === null) {
    if (sample === null) return undefined;
    if (!Object.hasOwn(SAMPLES, sample)) return 'This link names a sample that is not here.';
    return originalOf(sample, fields.get('language') === 'typescript' ? 'typescript' : 'c');
  }
  const isTooLong = fragment === TOO_LARGE || code.length > MAX_LINK_CHARACTERS;
  const found = isTooLong ? TOO_LARGE : await unpack(code).catch(() => undefined);
  if (found === TOO_LARGE) return 'This work is too large for a link. Ask its sender for the text.';
  const { success, output } = v.safeParse(Work, found);
  return success
    ? { ...output, linked: true }
    : 'This link is cut short or damaged. Ask its sender for all of it.';
}
