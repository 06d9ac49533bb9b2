import { defineKernel, f32, output, u32 } from '@warpline/core/kernel';

export default defineKernel(
  { width: u32, height: u32, time: f32, pixels: output(u32) },
  function ripples({ width, height, time, pixels }, t) {
    const { x: col, y: row } = t.globalId;
    const point = t.div(t.vec2f(col - width / 2, row - height / 2), height);

    let wave = 0.5;
    for (let i = 0; i < 3; i++) {
      const angle = 0.3 * time + 2.094 * i;
      const source = t.mul(t.vec2f(Math.cos(angle), Math.sin(angle)), 0.3);
      wave += Math.sin(60 * t.distance(point, source) - 4 * time) / 6;
    }

    pixels[row * width + col] =
      (70 * wave) | ((170 * wave) << 8) | ((250 * wave) << 16) | (255 << 24);
  },
);
