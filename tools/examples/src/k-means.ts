/** Lloyd's algorithm, one step of which is a graph. The differences of every point from every centre are never stored. */
import { argmin, array, bincount, copy, map, scatterAdd, scope, sum, zeros } from '@warpline/array';
import { check, openBestDevice, random, sum as total } from './common.js';

const [POINTS, FEATURES, CLUSTERS] = [20_000, 16, 8];

// Point i lies near centre i % CLUSTERS.
const truth = random(CLUSTERS * FEATURES, 4);
const data = random(POINTS * FEATURES).map((noise, at) => noise + truth[at % truth.length]!);

const device = await openBestDevice();
const points = array(device, data, [POINTS, FEATURES]);
const centres = copy(points.slice([0, CLUSTERS]));

const step = device.stream.capture(() =>
  scope(() => {
    const distances = sum([points.reshape([POINTS, 1, FEATURES]), centres], {
      axis: -1,
      of: (p, c) => (p - c) ** 2,
    });
    const labels = argmin(distances, { axis: 1 });
    const sums = scatterAdd(zeros(device, 'f32', centres.shape), labels, points, { axis: 0 });
    const counts = bincount(labels, { length: CLUSTERS }).reshape([CLUSTERS, 1]);
    map((old, all, count) => (count > 0 ? all / count : old), [centres, sums, counts], { out: centres });
    return labels;
  }),
);
for (let turn = 0; turn < 5; turn++) device.stream.replay(step);

(await step.result.read()).forEach((label, i) => check(`the label of point ${i}`, label, i % CLUSTERS, 0));
const members = POINTS / CLUSTERS;
(await centres.read()).forEach((value, at) =>
  check(`coordinate ${at}`, value, total(members, (i) => data[i * truth.length + at]!) / members, 1e-4),
);
console.log(`Found ${CLUSTERS} clusters among ${POINTS} points on ${device.info.name}.`);
await device.close();
