/** CUDA's driver API through koffi, with everything that can be made ahead of a call made ahead. */
import koffi from 'koffi';
import { ITEMS, ones, type Launcher } from '../runtime/launcher.js';
import type { Copier } from '../runtime/transfers.js';
import { openCudaContext, type CudaContext } from './cuda-context.js';
import { output } from './native-library.js';

const NAME = 'bare CUDA calls';
const STREAM_NON_BLOCKING = 1;
const CAPTURE_MODE_THREAD_LOCAL = 1;

/** For one group. */
const ACCUMULATE_PTX = `
.version 6.3
.target sm_75
.address_size 64
.visible .entry accumulate(.param .u32 n, .param .u32 a, .param .u64 x, .param .u64 y) {
  .reg .pred %outside;
  .reg .u32 %i, %n, %a, %xi, %yi;
  .reg .u64 %x, %y;
  mov.u32 %i, %tid.x;
  ld.param.u32 %n, [n];
  setp.ge.u32 %outside, %i, %n;
  @%outside ret;
  ld.param.u32 %a, [a];
  ld.param.u64 %x, [x];
  ld.param.u64 %y, [y];
  mad.wide.u32 %x, %i, 4, %x;
  mad.wide.u32 %y, %i, 4, %y;
  ld.u32 %xi, [%x];
  ld.u32 %yi, [%y];
  mad.lo.u32 %yi, %a, %xi, %yi;
  st.u32 [%y], %yi;
  ret;
}`;

function openStream({ library, synchronize }: CudaContext): {
  stream: unknown;
  finish: () => void;
  destroy: () => void;
} {
  // Nothing else orders this stream after the uploads so far.
  synchronize();
  const stream = output((slot) =>
    library.checked('cuStreamCreate(_Out_ void **, uint32_t)')(slot, STREAM_NON_BLOCKING),
  );
  const wait = library.checked('cuStreamSynchronize(void *)');
  return {
    stream,
    finish: () => wait(stream),
    destroy: () => library.checked('cuStreamDestroy_v2(void *)')(stream),
  };
}

export function bareCudaLauncher(): Launcher {
  const context = openCudaContext(NAME);
  const { library } = context;
  const module = output((slot) =>
    library.checked('cuModuleLoadData(_Out_ void **, str)')(slot, ACCUMULATE_PTX),
  );
  const kernel = output((slot) =>
    library.checked('cuModuleGetFunction(_Out_ void **, void *, str)')(slot, module, 'accumulate'),
  );
  const launchKernel = library.checked(
    `cuLaunchKernel(void *, ${'uint32_t, '.repeat(7)}void *, void *, void *)`,
  );
  const pairs = [0, 1].map(() => [ones(), new Uint32Array(ITEMS)].map(context.upload) as [bigint, bigint]);
  const { stream, finish, destroy } = openStream(context);

  // The four arguments, and then the table of pointers to them.
  const cells = new BigUint64Array(new ArrayBuffer(64));
  const words = new Uint32Array(cells.buffer);
  const address = koffi.address(cells);
  cells.set(
    [0n, 8n, 16n, 24n].map((offset) => address + offset),
    4,
  );
  const table = address + 32n;
  const executables: unknown[] = [];
  return {
    name: NAME,
    device: context.deviceName,
    launch(a) {
      const pair = pairs[a & 1]!;
      words[0] = ITEMS;
      words[2] = a;
      cells[2] = pair[0];
      cells[3] = pair[1];
      launchKernel(kernel, 1, 1, 1, ITEMS, 1, 1, 0, stream, table, 0n);
    },
    capture(enqueue) {
      library.checked('cuStreamBeginCapture_v2(void *, int)')(stream, CAPTURE_MODE_THREAD_LOCAL);
      enqueue();
      const graph = output((slot) =>
        library.checked('cuStreamEndCapture(void *, _Out_ void **)')(stream, slot),
      );
      const instantiate = library.checked('cuGraphInstantiateWithFlags(_Out_ void **, void *, uint64_t)');
      const executable = output((slot) => instantiate(slot, graph, 0));
      library.checked('cuGraphDestroy(void *)')(graph);
      executables.push(executable);
      const launchGraph = library.checked('cuGraphLaunch(void *, void *)');
      return () => launchGraph(executable, stream);
    },
    flush() {},
    finish,
    read(pair) {
      const y = new Uint32Array(ITEMS);
      context.download(pairs[pair]![1], y);
      return y;
    },
    dispose() {
      for (const executable of executables) library.checked('cuGraphExecDestroy(void *)')(executable);
      destroy();
      library.checked('cuModuleUnload(void *)')(module);
      context.dispose();
    },
  };
}

export function bareCudaCopier(bytes: number): Copier {
  const context = openCudaContext(NAME);
  const { library } = context;
  const host = output((slot) =>
    library.checked('cuMemHostAlloc(_Out_ void **, size_t, uint32_t)')(slot, bytes, 0),
  );
  const array = new Uint8Array(koffi.view(host, bytes));
  const buffer = context.upload(array);
  const { stream, finish, destroy } = openStream(context);
  const toDevice = library.checked('cuMemcpyHtoDAsync_v2(void *, void *, size_t, void *)');
  const toHost = library.checked('cuMemcpyDtoHAsync_v2(void *, void *, size_t, void *)');
  return {
    name: NAME,
    device: context.deviceName,
    array,
    upload: () => toDevice(buffer, host, bytes, stream),
    download: () => toHost(host, buffer, bytes, stream),
    finish,
    dispose() {
      destroy();
      library.checked('cuMemFreeHost(void *)')(host);
      context.dispose();
    },
  };
}
