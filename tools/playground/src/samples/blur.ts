import { defineKernel, i32, input, output, u32 } from '@warpline/core/kernel';

export default defineKernel(
  { width: i32, height: i32, image: input(u32), pixels: output(u32) },
  function blur({ width, height, image, pixels }, t) {
    const { RADIUS } = t.constants;
    const SIDE = 16 + 2 * RADIUS;
    const tile = t.localArray('vec3f', [SIDE, SIDE]);
    const { x, y } = t.localId;
    const left = t.groupId.x * 16 - RADIUS;
    const top = t.groupId.y * 16 - RADIUS;

    for (let i = y * 16 + x; i < SIDE * SIDE; i += 256) {
      const col = t.clamp(left + (i % SIDE), 0, width - 1);
      const row = t.clamp(top + t.idiv(i, SIDE), 0, height - 1);
      const rgb = image[row * width + col];
      tile[t.idiv(i, SIDE)][i % SIDE] = t.vec3f(
        rgb & 255,
        (rgb >> 8) & 255,
        (rgb >> 16) & 255,
      );
    }
    t.barrier();

    // The left half stays sharp.
    const reach = t.globalId.x < width / 2 ? 0 : RADIUS;
    let sum = t.vec3f(0);
    for (let down = -reach; down <= reach; down++) {
      for (let across = -reach; across <= reach; across++) {
        sum = t.add(sum, tile[y + RADIUS + down][x + RADIUS + across]);
      }
    }

    const mean = t.add(t.div(sum, (2 * reach + 1) ** 2), 0.5);
    pixels[t.globalId.y * width + t.globalId.x] =
      mean.x | (mean.y << 8) | (mean.z << 16) | (255 << 24);
  },
  { constants: { RADIUS: 4 } },
);
