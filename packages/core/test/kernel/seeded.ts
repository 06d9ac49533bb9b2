import { createHash } from 'node:crypto';

/** Draws from [0, 1), the same ones for the same seed. */
export function seeded(seed) {
  let [bytes, at] = [createHash('sha512').update(String(seed)).digest(), 0];
  return () => {
    if (at === bytes.length) [bytes, at] = [createHash('sha512').update(bytes).digest(), 0];
    return bytes.readUInt32LE((at += 4) - 4) / 2 ** 32;
  };
}

export const pick = (random, choices) => choices[Math.floor(random() * choices.length)];
