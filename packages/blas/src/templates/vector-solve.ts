/**
 * A GPU's triangular solve for one vector, whose time is all latency. Each launch subtracts the block of unknowns that
 * the last one found from every row below, and its first group goes on to find the next block by substitution. So no
 * group waits for another, which WebGPU and OpenCL would not promise to end.
 */
import {
  backwards,
  groupFlaw,
  parametersFor,
  powersOfTwo,
  template,
  VECTOR_CODE,
  vectorArguments,
  vectorParameters,
  type StoredVector,
  type Tunable,
} from '@warpline/kit';
import type { Call } from '../call.js';
import {
  hasContiguousRows,
  MATRIX_CODE,
  matrixArguments,
  matrixParameters,
  reversed,
  type StoredMatrix,
  type Uplo,
} from '../operands/stored-matrix.js';
import { SHIPPED } from './shipped.js';

type VectorSolveParameters = {
  /** The unknowns that a launch finds, and the rows that a group takes. */
  readonly blockSize: number;
  /** The work-items that share each row, so that all of a group's loads are in flight together. */
  readonly itemsAcross: number;
  /** The unknowns that are found between barriers. Each row's work-item finds them all for itself. */
  readonly run: number;
};

/** Its size is the number of unknowns. */
export const VECTOR_SOLVE: Tunable<VectorSolveParameters> = {
  name: 'trsv',
  shipped: SHIPPED,
  choices: { blockSize: powersOfTwo(16, 128), itemsAcross: powersOfTwo(2, 16), run: powersOfTwo(1, 16) },
  buckets: { small: 0, large: 2048 },
  serves: (info) => info.kind !== 'cpu',
  flaw: ({ blockSize, itemsAcross }, info, precision) =>
    groupFlaw(info, precision, blockSize * itemsAcross, blockSize * ((blockSize + 1) / 2 + itemsAcross + 2)),
};

interface Configuration {
  readonly parameters: VectorSolveParameters;
  readonly alongRows: boolean;
  readonly packed: boolean;
  readonly banded: boolean;
  readonly unit: boolean;
}

const stepKernel = template<Configuration>('solve_vector', (_, configuration) => {
  const { parameters, alongRows, packed, banded, unit } = configuration;
  const eachColumn = (body: string): string => `
    #pragma unroll
    for (uint turn = 0; turn < TURNS; turn++) {
      uint col = across + turn * ACROSS;
      ${body}
    }`;
  const position = packed ? 'position' : 'dense_position';

  return `${VECTOR_CODE}${MATRIX_CODE}
    enum { BLOCK = ${parameters.blockSize}, ACROSS = ${parameters.itemsAcross}, RUN = ${parameters.run}, TURNS = BLOCK / ACROSS };

    // Whether entries so far below the diagonal are stored. The others are skipped, so that they spread no NaN.
    bool reaches(Shape shape, uint distance) { return ${banded ? 'distance <= -shape.lowest' : 'true'}; }

    // A branch would keep loads from overlapping, so an entry that is not stored reads as another that is.
    value factor(global const element *a, Shape shape, uint i, uint j, bool below) {
      bool stored = below && i < shape.rows && reaches(shape, i - j);
      return load(a + (stored ? ${position}(shape, i, j) : ${position}(shape, ${Number(unit)}, 0)));
    }

    // The diagonal block's triangle is kept column after column.
    uint slot(uint i, uint j) { return j * (2 * BLOCK - 1 - j) / 2 + i; }

    // Rows before begun have their unknowns, or what is left of their right-hand sides, in rests, which is wider than x in f16.
    kernel void solve_vector(uint first, uint begun, ${matrixParameters('a')}, ${vectorParameters('x')}, global value *rests) {
      local value factors[BLOCK * (BLOCK + 1) / 2], sums[ACROSS][BLOCK], known[BLOCK], pending[BLOCK];
      uint id = get_local_id(0), n = a_shape.rows, top = first + get_group_id(0) * BLOCK;
      uint line = ${alongRows ? 'id / ACROSS' : 'id % BLOCK'}, across = ${alongRows ? 'id % ACROSS' : 'id / BLOCK'}, row = top + line;
      bool solves = top == first, owns_row = id < BLOCK && top + id < n;

      value beside[TURNS], diagonal[TURNS], rest = 0, sum = 0;
      ${eachColumn('beside[turn] = factor(a, a_shape, row, first - BLOCK + col, first > 0);')}
      ${eachColumn(`diagonal[turn] = factor(a, a_shape, row, first + col, solves && col ${unit ? '<' : '<='} line);`)}
      if (owns_row) rest = top < begun ? rests[top + id] : get(x, x_steps, top + id);
      if (first > 0 && id < BLOCK) known[id] = rests[first - BLOCK + id];
      barrier(CLK_LOCAL_MEM_FENCE);

      if (first > 0) {
        ${eachColumn(`if (reaches(a_shape, row - (first - BLOCK + col)))
          sum = multiply_add(conjugate_if(a_shape.conjugate, beside[turn]), known[col], sum);`)}
      }
      sums[across][line] = sum;
      ${eachColumn('if (solves && col <= line) factors[slot(line, col)] = conjugate_if(a_shape.conjugate, diagonal[turn]);')}
      barrier(CLK_LOCAL_MEM_FENCE);

      if (owns_row) {
        #pragma unroll
        for (uint each = 0; each < ACROSS; each++) rest -= sums[each][id];
      }
      if (!solves) {
        if (owns_row) rests[top + id] = rest;
        return;
      }

      #pragma unroll 1
      for (uint pivot = 0; pivot < min(n - first, (uint)BLOCK); pivot += RUN) {
        if (id - pivot < RUN) pending[id] = rest;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (owns_row && id >= pivot) {
          value found[RUN];
          #pragma unroll
          for (uint k = 0; k < RUN; k++) {
            uint col = pivot + k;
            value unknown = pending[col];
            #pragma unroll
            for (uint j = 0; j < RUN; j++) {
              if (j < k && reaches(a_shape, k - j)) unknown = multiply_add(-factors[slot(col, pivot + j)], found[j], unknown);
            }
            found[k] = ${unit ? 'unknown' : 'divide(unknown, factors[slot(col, col)])'};
            value less = multiply_add(-factors[slot(id, col)], found[k], rest);
            rest = id == col ? found[k] : id > col && reaches(a_shape, id - col) ? less : rest;
          }
        }
      }
      if (owns_row) put(x, x_steps, top + id, rests[top + id] = rest);
    }`;
});

/** Overwrites `x` with the solution of `a * solution = x`. Neither is empty. */
export function solveVector(call: Call, a: StoredMatrix, uplo: Uplo, x: StoredVector): void {
  const { precision, executor } = call;
  const [lower, unknowns] = uplo === 'lower' ? [a, x] : [reversed(a), backwards(x)];
  const [n, reach] = [a.rows, Math.min(-lower.lowest, a.rows - 1)];
  const unit = a.diagonal === 'unit';
  if (unit && reach === 0) return;
  const parameters = parametersFor(call, VECTOR_SOLVE, n);
  const { blockSize, itemsAcross } = parameters;
  const kernel = stepKernel(precision, {
    parameters,
    alongRows: hasContiguousRows(a),
    packed: a.rowCurve !== 0 || a.colCurve !== 0,
    banded: reach < n - 1,
    unit,
  });
  const operands = [...matrixArguments(lower), ...vectorArguments(unknowns)];

  executor.withScratch(precision.valueDtype, n, (rests) => {
    for (let first = 0, begun = 0; first < n; first += blockSize) {
      const groups = first === 0 ? 1 : Math.max(1, Math.ceil(Math.min(n - first, reach) / blockSize));
      executor.launch(kernel, { groups, local: blockSize * itemsAcross }, [first, begun, ...operands, rests]);
      begun = first + groups * blockSize;
    }
  });
}
