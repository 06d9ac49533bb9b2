/** Just enough reading of a user's WGSL, which has already compiled. WebGPU has no reflection. */

/** Block comments nest in WGSL. */
export function withoutComments(source: string): string {
  const kept: string[] = [];
  const tokens = source.split(/(\/\*|\*\/|\/\/|\n)/);
  let depth = 0;
  let inLine = false;
  for (const token of tokens) {
    if (inLine) inLine = token !== '\n';
    else if (token === '/*') depth++;
    else if (depth > 0) depth -= token === '*/' ? 1 : 0;
    else if (token === '//') inLine = true;
    else kept.push(token);
  }
  return kept.join(' ');
}

/** The index of the bracket that closes the `(` or `{` at `open`. */
export function closerOf(code: string, open: number): number {
  const closer = code[open] === '(' ? ')' : '}';
  let [index, depth] = [open, 1];
  while (depth > 0 && ++index < code.length)
    depth += Number(code[index] === code[open]) - Number(code[index] === closer);
  return index;
}

/** Splits at the commas that are outside parentheses and a type's angle brackets. */
export function splitList(text: string): string[] {
  const items = [''];
  let [parentheses, angles] = [0, 0];
  for (const token of text.split(/(<<|[<>(),])/)) {
    parentheses += Number(token === '(') - Number(token === ')');
    if (parentheses === 0) angles = Math.max(0, angles + Number(token === '<') - Number(token === '>'));
    if (token === ',' && parentheses + angles === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter(Boolean);
}
