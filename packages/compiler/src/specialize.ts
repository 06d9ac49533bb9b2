/** Turns a kernel into the `BoundKernel` for one kind of launch. */
import { address, declare, retarget } from './ir/build.js';
import type { Storage, Variable } from './ir/expressions.js';
import type { Binding } from './ir/kernel.js';
import type { Block } from './ir/statements.js';
import { alignmentOf, arrayOf, sizeOf, U8, type NumericType, type PointerType } from './ir/types.js';
import type { CompiledKernel, KernelVariant, Specialization } from './kernel-interface.js';
import { alignAccesses, BASE_ALIGNMENT } from './passes/align-accesses.js';
import { moveConstantBuffers } from './passes/constant-buffers.js';
import { inlineCalls } from './passes/inline.js';
import { lowerBfloats } from './passes/lower-bfloats.js';
import { lowerPrints } from './passes/lower-print.js';
import { copyValue, readValue, readView } from './passes/read-arguments.js';
import { roundEachStep } from './passes/round-each-step.js';
import { isSelfContained } from './passes/self-contained.js';
import { reduceWorkItemQueries } from './passes/work-items.js';

function bindingsOf({ parameters, printing }: CompiledKernel, numbers: readonly number[]): Binding[] {
  const buffers = [
    ...parameters.filter((parameter) => parameter.kind === 'buffer'),
    ...(printing ? [{ name: 'printf', writable: true }] : []),
  ];
  return Array.from({ length: Math.max(-1, ...numbers) + 1 }, (_, number) => {
    const views = buffers.filter((_, index) => numbers[index] === number);
    const name = `${views[0]!.name}_buffer`;
    return {
      storage: { name, type: arrayOf(U8, 0), space: 'global', alignment: BASE_ALIGNMENT },
      writable: views.some(({ writable }) => writable),
      views: views
        .filter((view) => 'offset' in view)
        .map(({ name, offset, pointee }) => ({ name, slot: offset, elementBytes: pointee?.size ?? 1 })),
    };
  });
}

function localStorageOf({ name, type }: Variable, bytes: number): Storage {
  const { pointee } = type as PointerType;
  const element = pointee.kind !== 'void' && bytes % sizeOf(pointee) === 0 ? pointee : U8;
  return {
    name: `${name}_memory`,
    parameter: name,
    type: arrayOf(element, Math.max(1, bytes / sizeOf(element))),
    space: 'local',
    alignment: Math.max(BASE_ALIGNMENT, alignmentOf(pointee)),
  };
}

/** The variant of `kernel` for launches that match `specialization`, ready for a printer. */
export function specialize(kernel: CompiledKernel, specialization: Specialization): KernelVariant {
  const { name, argumentBytes, definition, printing } = kernel;
  const { addressBytes } = definition;
  const bindings = bindingsOf(kernel, specialization.bindings);

  const written = definition.roundsEachStep ? roundEachStep(definition.body) : definition.body;
  const { body, replacementOf } = moveConstantBuffers(
    inlineCalls(written, (callee) => !isSelfContained(callee)),
    definition.parameters.flatMap((parameter) => ('variable' in parameter ? [parameter.variable] : [])),
  );

  const views = new Map<Variable, number>();
  let bufferCount = 0;
  let localCount = 0;
  const prologue = definition.parameters.flatMap((parameter, index): Block => {
    const { span } = parameter;
    const described = kernel.parameters[index]!;
    if ('storage' in parameter) {
      const { storage } = parameter;
      const slot = described as typeof described & { kind: 'value' };
      return [{ kind: 'reserve', storage, span }, ...copyValue(address(storage, addressBytes), slot, span)];
    }
    const variable = replacementOf(parameter.variable);
    if (described.kind === 'value')
      return [declare(variable, readValue(variable.type as NumericType, described), span)];
    const type = variable.type as PointerType;
    if (described.kind === 'local') {
      const storage = localStorageOf(variable, specialization.localMemory[localCount++]!);
      return [declare(variable, retarget(address(storage, addressBytes), type.pointee), span)];
    }
    const { storage } = bindings[specialization.bindings[bufferCount]!]!;
    const alignment = specialization.alignments[bufferCount++]!;
    views.set(variable, alignment);
    return [declare(variable, readView(storage, type, alignment, described), span)];
  });

  const { localSize } = specialization;
  const { span } = definition;
  const aligned = lowerBfloats(alignAccesses([...prologue, ...body], views));
  const printed = printing ? lowerPrints(aligned, printing, bindings.at(-1)!.storage, addressBytes) : aligned;
  const bound = reduceWorkItemQueries(printed, specialization, span);
  return {
    name,
    localSize,
    bindings: bindings.map(({ writable }) => ({ writable })),
    argumentBytes,
    fastMath: definition.fastMath ?? false,
    correctlyRounded: definition.correctlyRounded ?? false,
    ir: { name, localSize, bindings, argumentBytes, addressBytes, body: bound, span },
  };
}
