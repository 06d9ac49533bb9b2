/** A renderer that knows nothing of Warpline: it draws a `GPUBuffer` of pixels to a canvas. */

export interface Renderer {
  readonly device: GPUDevice;
  draw(pixels: GPUBufferBinding): void;
}

export async function createRenderer(canvas: OffscreenCanvas): Promise<Renderer> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: 'high-performance' });
  const device = await adapter!.requestDevice();
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var<storage> pixels: array<u32>;
      @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index], 0, 1);
      }
      @fragment fn color(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return unpack4x8unorm(pixels[u32(at.y) * ${canvas.width} + u32(at.x)]);
      }`,
  });
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });

  return {
    device,
    draw(resource) {
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
      });
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        device.createBindGroup({
          layout: pipeline.getBindGroupLayout(0),
          entries: [{ binding: 0, resource }],
        }),
      );
      pass.draw(3);
      pass.end();
      device.queue.submit([encoder.finish()]);
    },
  };
}
