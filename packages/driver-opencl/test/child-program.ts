import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Opens `device`, with `churn`, a kernel that takes as long as it is told to, and its argument `state`. */
export const preamble = (driver) => `
  const { openDevice } = await import('@warpline/core');
  const { ${driver} } = await import('@warpline/driver-${driver}');
  const device = await openDevice([${driver}()]);
  const churn = device.createProgram(\`kernel void churn(global uint *state, ulong rounds) {
    uint x = *state;
    while (rounds--) x = (x ^ x >> 7) * 1664525u + 1013904223u;
    *state = x | 1;
  }\`).createKernel('churn');
  const state = device.alloc('u32', 1);`;

export const runProgram = (driver, script, env) => runScript(`${preamble(driver)}\n${script}`, env);

/** Runs `script` in a new Node, and gives what it prints. */
export async function runScript(script, env = {}) {
  const flags = ['--expose-gc', '--input-type=module', '--eval', script];
  const options = { timeout: 100_000, killSignal: 'SIGKILL', env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(process.execPath, flags, options);
  return stdout.trim();
}
