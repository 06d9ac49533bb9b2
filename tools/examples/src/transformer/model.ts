/** A small decoder with random weights, which are bf16 values. Each matrix has a row for each output. */
import { fromBfloat16, toBfloat16 } from '@warpline/core';
import { random } from '../common.js';

export const [WORDS, WIDTH, HEADS, HIDDEN, CONTEXT] = [256, 64, 4, 256, 12];
export const HEAD_WIDTH = WIDTH / HEADS;

export type Layer<Weights> = Record<'query' | 'key' | 'value' | 'output' | 'up' | 'down', Weights>;

export interface Matrix {
  readonly shape: [rows: number, cols: number];
  readonly values: Float32Array;
}

function weights(rows: number, cols: number): Matrix {
  return { shape: [rows, cols], values: fromBfloat16(toBfloat16(random(rows * cols, Math.sqrt(3 / cols)))) };
}

export const MODEL = {
  words: weights(WORDS, WIDTH),
  places: weights(CONTEXT, WIDTH),
  layers: Array.from({ length: 2 }, (): Layer<Matrix> => ({
    query: weights(WIDTH, WIDTH),
    key: weights(WIDTH, WIDTH),
    value: weights(WIDTH, WIDTH),
    output: weights(WIDTH, WIDTH),
    up: weights(HIDDEN, WIDTH),
    down: weights(WIDTH, HIDDEN),
  })),
};
