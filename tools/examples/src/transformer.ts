/** Greedy decoding with bf16 weights. The token and its place live on the device, so each step replays one graph. */
import {
  arange,
  argmax,
  array,
  map,
  max,
  mean,
  put,
  scope,
  sum,
  take,
  zeros,
  type NdArray,
} from '@warpline/array';
import { toBfloat16 } from '@warpline/core';
import { matmul } from '@warpline/linalg';
import { check, openBestDevice } from './common.js';
import { CONTEXT, HEAD_WIDTH, HEADS, MODEL, WIDTH, type Layer, type Matrix } from './transformer/model.js';
import { scoresOnHost } from './transformer/on-host.js';

type Floats = NdArray<'f32'>;

const device = await openBestDevice();
const upload = ({ shape, values }: Matrix): NdArray<'bf16'> =>
  array(device, toBfloat16(values), shape, 'bf16');
const [words, places] = [upload(MODEL.words), upload(MODEL.places)];
const layers = MODEL.layers.map((layer) => ({
  ...(Object.fromEntries(Object.entries(layer).map(([name, each]) => [name, upload(each)])) as Layer<
    NdArray<'bf16'>
  >),
  keys: zeros(device, 'f32', [CONTEXT, HEADS, HEAD_WIDTH]),
  values: zeros(device, 'f32', [CONTEXT, HEADS, HEAD_WIDTH]),
}));
const [token, place] = [zeros(device, 'u32', [1]), zeros(device, 'u32', [1])];
const everyPlace = arange(device, 'u32', CONTEXT).reshape([CONTEXT, 1, 1]);

const plus = (x: Floats, y: Floats): Floats => map((a, b) => a + b, [x, y]);
const normalized = (x: Floats): Floats =>
  map((value, square) => value / Math.sqrt(square + 1e-5), [x, mean(x, { of: (value) => value * value })]);

function attend(x: Floats, layer: (typeof layers)[number]): Floats {
  const heads = (weights: NdArray<'bf16'>): Floats => matmul(weights, x).reshape([HEADS, HEAD_WIDTH]);
  put(layer.keys, place, heads(layer.key), { axis: 0 });
  put(layer.values, place, heads(layer.value), { axis: 0 });
  const scores = sum([heads(layer.query), layer.keys, everyPlace, place, HEAD_WIDTH ** -0.5], {
    axis: -1,
    keepDims: true,
    of: (query, key, at, now, scale) => (at <= now ? query * key * scale : -Infinity),
  });
  const odds = map((score, most) => Math.exp(score - most), [scores, max(scores, { axis: 0 })]);
  const mixed = sum([odds, sum(odds, { axis: 0 }), layer.values], {
    axis: 0,
    of: (odd, all, value) => (odd / all) * value,
  });
  return matmul(layer.output, mixed.reshape([WIDTH]));
}

const step = device.stream.capture(() =>
  scope(() => {
    const rows = [take(words, token, { axis: 0 }), take(places, place, { axis: 0 })];
    let x = map((a, b) => a + b, rows, { dtype: 'f32' }).reshape([WIDTH]);
    for (const layer of layers) {
      x = plus(x, attend(normalized(x), layer));
      const hidden = map((value) => value / (1 + Math.exp(-value)), [matmul(layer.up, normalized(x))]);
      x = plus(x, matmul(layer.down, hidden));
    }
    const scores = matmul(words, normalized(x));
    argmax(scores, { keepDims: true, out: token });
    map((now) => now + 1, [place], { dtype: 'u32', out: place });
    return scores;
  }),
);

for (let at = 0; at < CONTEXT; at++) {
  const expected = scoresOnHost(await token.item(), at);
  device.stream.replay(step);
  (await step.result.read()).forEach((score, word) =>
    check(`word ${word} at ${at}`, score, expected[word]!, 1e-4),
  );
  check(`the chosen word's score at ${at}`, expected[await token.item()]!, Math.max(...expected), 2e-4);
}
console.log(`Decoded ${CONTEXT} tokens on ${device.info.name}.`);
await device.close();
