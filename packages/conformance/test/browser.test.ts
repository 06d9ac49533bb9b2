/** The suites in `browser/`. `WARPLINE_FIREFOX` is the path of a Firefox, and `WARPLINE_MATRIX_ICD` its Vulkan driver. */
import { beforeAll, describe, expect, it } from 'vitest';
import { describeWithChromium } from '../../driver-cpu/test/chromium.js';
import { runSuite } from './run-suite.js';

const { WARPLINE_FIREFOX, WARPLINE_MATRIX_ICD, WARPLINE_REQUIRE = '' } = process.env;

/** No one switch stops all of Firefox's calls home, so it gets a network of its own. */
const OFFLINE = [
  ...['unshare', '--map-root-user', '--net', '--pid', '--fork', '--kill-child', '--mount-proc'],
  ...['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'],
];

function declareSuites(browser, names, options) {
  const files = names.map((name) => `${name}.suite.ts`);
  let results;
  beforeAll(async () => {
    results = await runSuite('browser', { ...options, args: ['--mode', browser, ...files] });
  }, 920_000);

  it.each(files)('passes %s', (file) => {
    const own = results.filter((result) => result.file === file);
    const having = (outcome) => own.filter(({ status }) => status === outcome);
    expect(
      having('failed').map(({ fullName, failureMessages }) => `${fullName}: ${failureMessages}`),
    ).toEqual([]);
    // The rest need features that the driver lacks.
    expect(having('passed').length).toBeGreaterThan(0.85 * own.length);
  });
}

describeWithChromium('in Chromium', () => declareSuites('chromium', ['cpu', 'default-limits']));

describe.skipIf(!WARPLINE_FIREFOX && !WARPLINE_REQUIRE.includes('firefox'))(
  'in Firefox (needs WARPLINE_FIREFOX)',
  () =>
    declareSuites('firefox', ['cpu', 'webgpu', 'sweep'], {
      within: OFFLINE,
      // Lavapipe takes far longer to optimise these shaders than to run them.
      env: { ...process.env, VK_ICD_FILENAMES: WARPLINE_MATRIX_ICD, GALLIVM_PERF: 'nopt' },
    }),
);
