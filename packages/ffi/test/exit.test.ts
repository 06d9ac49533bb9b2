import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

const program = `${import.meta.dirname}/exit/program.js`;

it.each(['main', 'worker'])('lets the %s thread exit while a thread of ours is starting', async (where) => {
  const env = { ...process.env, NODE_OPTIONS: `--import ${new URL('exit/slow-addon.js', import.meta.url)}` };
  await expect(
    promisify(execFile)(process.execPath, [program, where], { env, timeout: 20_000 }),
  ).rejects.toMatchObject({ code: 3, stderr: '' });
});
