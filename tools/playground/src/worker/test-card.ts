/** A picture with sharp edges, for kernels that take one: red, green, blue and alpha. */
export function testCard(width: number, height: number): Uint8ClampedArray {
  const pen = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
  for (let x = 0; x < width; x += 40) {
    for (let y = 0; y < height; y += 40) {
      pen.fillStyle = `hsl(${(x + y) / 3} 65% ${(x + y) % 80 ? 25 : 50}%)`;
      pen.fillRect(x, y, 40, 40);
    }
  }
  Object.assign(pen, {
    fillStyle: 'white',
    font: `bold ${width / 6}px sans-serif`,
    textAlign: 'center',
    textBaseline: 'middle',
  });
  pen.fillText('Warpline', width / 2, height / 2);
  return pen.getImageData(0, 0, width, height).data;
}
