/** PyTorch or CuPy on the first CUDA device, in a child process that keeps its own time. */
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { PeerUnavailable } from './availability.js';

const SCRIPT = fileURLToPath(new URL('../../python/peer.py', import.meta.url));
const TITLES = { torch: 'PyTorch', cupy: 'CuPy' };

export type PythonLibrary = keyof typeof TITLES;

interface Request {
  /** Statements to run first. The library is `xp`, and what they assign stays. */
  readonly setup?: string;
  readonly expression: string;
  readonly repetitions: number;
  /** Gives the time of the calling thread, and not the device's. */
  readonly hostOnly?: boolean;
}

export interface PythonPeer {
  readonly library: PythonLibrary;
  readonly name: string;
  readonly device: string;
  /** The seconds that all the repetitions take, after a quarter as many that are not timed. */
  time(request: Request): Promise<number>;
  close(): void;
}

export async function openPython(library: PythonLibrary): Promise<PythonPeer> {
  const name = TITLES[library];
  const child = spawn('python3', [SCRIPT, library], { stdio: ['pipe', 'pipe', 'inherit'] });
  let ending = 'Python ended.';
  child.on('error', ({ message }) => (ending = message));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const answer = async (): Promise<{ device: string; seconds: number; error?: string }> =>
    JSON.parse(
      ((await lines.next()).value as string | undefined) ?? JSON.stringify({ error: ending }),
    ) as never;

  const { device, error } = await answer();
  if (error) throw new PeerUnavailable(name, error);
  return {
    library,
    name,
    device,
    async time(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { seconds, error } = await answer();
      if (error) throw new Error(`${name} failed on ${request.expression}: ${error}`);
      return seconds;
    },
    close: () => child.stdin.end(),
  };
}
