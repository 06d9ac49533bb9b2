/** What a newcomer from NumPy is told. */
import { array, copy, map, max, reduce, scope, sort, sum, take, variance } from '@warpline/array';
import { openDevice } from '@warpline/core';
import { cpu } from '@warpline/driver-cpu';
import { afterAll, expect, it } from 'vitest';

const [device, closed] = [await openDevice([cpu()]), await openDevice([cpu()])];
afterAll(() => device.close());
const x = array(device, Float32Array.of(1, 2, 3));
const orphan = array(closed, Float32Array.of(1));
await closed.close();
let escaped;
scope(() => void (escaped = copy(x)));

it.for([
  [() => take(x, [0, 1]), 'but is a JavaScript list of 2'],
  [() => sum(Promise.resolve(x)), 'a promise that was not awaited'],
  [() => sum([1, 2]), 'Make one with array()'],
  [() => map(x, (a) => a), 'Check the order of the arguments'],
  [() => map((a, b) => a + b, x, x), 'Several operands go in one list'],
  [() => max(x, x), 'map Math.max(a, b)'],
  [() => copy(x, x), 'goes in { out }'],
  [() => variance(x, { ddof: 1 }), "Use 'correction'"],
  [() => sum(x, { dim: 0 }), "Use 'axis'"],
  [() => sort(x, { reverse: true }), "Use 'descending'"],
  [() => map(Math.exp, [x]), 'Write (x) => Math.exp(x)'],
  [() => reduce(Math.max, x, { identity: 0 }), 'Write (a, b) => Math.max(a, b)'],
  [() => x.slice(0) < 2, 'Await its item()'],
  [() => x * 2, 'An array is not a number'],
  [() => x.write(new Float64Array(3)), 'the Float64Array has 3 elements, but the array is f32 [3]'],
  [() => array(device, Float32Array.of(1), [1], 'f16'), "astype(x, 'f16')"],
  [() => escaped.read(), 'at the end of a scope'],
  [() => escaped.write(new Float32Array(3)), 'at the end of a scope'],
  [() => orphan.read(), 'device'],
  [() => copy(x, { stream: closed.stream }), "Use one of the arrays' device"],
])('names the cause of mistake %#', ([call, message]) => expect(call).toThrow(message));

it('an array may still be joined to text', () => {
  expect('x is ' + x).toBe(`x is ${x}`);
});
