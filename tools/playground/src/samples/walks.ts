import { createRandom, cumulativeSum, map, variance } from '@warpline/array';
import { device, plot } from 'playground';

// Each of 2,000 walkers takes 400 steps.
const steps = createRandom(device, 7).normal([2000, 400]);
const walks = cumulativeSum(steps, { axis: 1 });
const spread = map((v) => Math.sqrt(v), [variance(walks, { axis: 0 })]);

const [first, second, third] = [0, 1, 2].map((row) => walks.slice(row));
const title = 'Three walks, and the spread of all';
await plot({ spread, first, second, third }, { title });

const last = await spread.slice(-1).item();
console.log(`The spread ends at ${last.toFixed(2)}. In theory it is 20.`);
