import { fileURLToPath } from 'node:url';
import ts from 'typescript';

/** What a strict project without the types of Node is told about a file that uses the built declarations. */
export function typeProblems(file, libraries = [], options = {}) {
  const program = ts.createProgram([fileURLToPath(file)], {
    strict: true,
    noEmit: true,
    skipDefaultLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts', 'lib.esnext.disposable.d.ts', ...libraries],
    types: [],
    ...options,
  });
  return ts
    .getPreEmitDiagnostics(program)
    .map(
      ({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
    );
}
