import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // These give the CPU driver its threads.
  preview: {
    headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
  },
});
