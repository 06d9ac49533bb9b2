/** The tables of launches, transfers and graphs. */
import { figures, type Tables } from './cells.js';

export const RUNTIME_TABLES: Tables = {
  runtime: () =>
    figures('runtime', [
      ['Host time of a launch, µs', /^host cost/],
      ['The same through the bare API, µs', /^host cost/, /bare/],
      ['Each of a long run of launches, µs', /never waiting/],
      ['Pinned upload, GB/s', /^pinned upload/],
      ['The same through the bare API, GB/s', /^pinned upload/, /bare/],
      ['An upload and a kernel on two streams, ms', /^an upload and/],
      ['The same on one, ms', /^an upload and/, /one stream/],
      ['Process start to first result with an empty cache, ms', /from process start/, /cold/],
      ['The same with a warm cache, ms', /from process start/],
      ['Open device to first result with an empty cache, ms', /from an open device/, /cold/],
      ['The same with a warm cache, ms', /from an open device/],
    ]),
  graphs: () =>
    figures('graphs', [
      ['Each of 1,000 dependent kernels, replayed', /dependent kernels/],
      ['The same through the bare API', /dependent kernels/, /bare/],
      ['An iteration of conjugate gradients at n = 1,000, replayed', /conjugate/],
      ['The same with no graph', /conjugate/, /no graph/],
    ]),
};
