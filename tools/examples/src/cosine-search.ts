/** The ten nearest of 100,000 vectors to each of some queries, by the cosine of their angle. */
import { createRandom, map, scope, sum, topK, type NdArray } from '@warpline/array';
import { matmul } from '@warpline/linalg';
import { check, openBestDevice, sum as total } from './common.js';

const [VECTORS, QUERIES, LENGTH, NEAREST] = [100_000, 4, 64, 10];

function normalized(x: NdArray<'f32'>): NdArray<'f32'> {
  const squares = sum(x, { axis: -1, keepDims: true, of: (value) => value * value });
  return map((value, square) => value / Math.sqrt(square), [x, squares]);
}

const device = await openBestDevice();
const random = createRandom(device, 1);
const [vectors, queries] = [random.normal([VECTORS, LENGTH]), random.normal([QUERIES, LENGTH])];
const { indices } = scope(() => topK(matmul(normalized(queries), normalized(vectors).T), NEAREST));

const [found, all, asked] = await Promise.all([indices.read(), vectors.read(), queries.read()]);
const dot = (a: Float32Array, i: number, b: Float32Array, j: number): number =>
  total(LENGTH, (at) => a[i * LENGTH + at]! * b[j * LENGTH + at]!);
for (let q = 0; q < QUERIES; q++) {
  const cosines = Float64Array.from(
    { length: VECTORS },
    (_, v) => dot(asked, q, all, v) / Math.sqrt(dot(asked, q, asked, q) * dot(all, v, all, v)),
  );
  const best = cosines.toSorted().reverse();
  for (let rank = 0; rank < NEAREST; rank++)
    check(`match ${rank} of query ${q}`, cosines[found[q * NEAREST + rank]!]!, best[rank]!, 1e-6);
}
console.log(`Searched ${VECTORS} vectors on ${device.info.name}.`);
await device.close();
