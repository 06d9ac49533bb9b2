/** A library with one kernel, which is no product, and is wrong when `perItem` is 4. */
import { parametersFor, precisionOf, template } from '@warpline/kit';

const REVERSE = {
  name: 'tiny/reverse',
  shipped: [{ kernel: 'tiny/reverse', parameters: { perItem: 1 } }],
  choices: { perItem: [1, 2, 4] },
  buckets: { any: 0 },
  flaw: () => undefined,
};

const kernel = template(
  'reverse',
  (_, { perItem }) => `
    kernel void reverse(uint n, global const element *x, global element *y) {
      uint first = get_global_id(0) * ${perItem};
      for (uint i = first; i < min(n, first + ${Math.min(perItem, 3)}); i++) y[i] = x[n - 1 - i];
    }`,
);

const reversal = (x, y) => (executor) => {
  const precision = precisionOf(x.dtype);
  const parameters = parametersFor({ precision, executor }, REVERSE, x.length);
  executor.launch(kernel(precision, parameters), { global: Math.ceil(x.length / parameters.perItem) }, [
    x.length,
    x,
    y,
  ]);
};

function check(workspace) {
  const values = new Float64Array(101).map((_, index) => index + 1);
  const y = workspace.upload(new Float64Array(101));
  return {
    run: reversal(workspace.upload(values), y),
    isRight: async () => String(await workspace.read(y)) === String(values.toReversed()),
  };
}

export default {
  prefix: 'tiny/',
  dtypes: ['f32'],
  workloads: [
    {
      tunable: REVERSE,
      timed: (workspace) => reversal(workspace.noise(4096), workspace.alloc(4096)),
      checks: () => [check],
    },
  ],
  routines: { reverse: (workspace) => [reversal(workspace.alloc(64), workspace.alloc(64))] },
};
