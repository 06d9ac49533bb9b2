/** Checks the invariants that the IR documents. For tests: a failure is a fault in a front end or a pass. */
import { constant } from './build.js';
import type { Access, Expression, Intrinsic, Storage, Variable } from './expressions.js';
import { INTEGER_INTRINSICS, ORDER_INTRINSICS } from './intrinsics.js';
import { isExitTest } from './jumps.js';
import type { Block, FunctionDefinition, Statement } from './statements.js';
import { declaredBy, operandsOf } from './traverse.js';
import {
  BOOL,
  elementOf,
  F32,
  I32,
  isInteger,
  isNumeric,
  lanesOf,
  maskOf,
  sameType,
  sizeOf,
  typeName,
  U32,
  vectorOf,
  withElement,
  type Type,
} from './types.js';

type Named = Variable | Storage;

const isIntegerScalar = (type: Type): boolean => type.kind === 'scalar' && isInteger(type);
const isArithmetic = (type: Type): boolean => isNumeric(type) && type !== BOOL;
const isFloat = (type: Type): boolean => isNumeric(type) && elementOf(type).category === 'float';
const isPointerTo = (type: Type, pointee: Type): boolean =>
  type.kind === 'pointer' && sameType(type.pointee, pointee);
const allHave = (type: Type, ...operands: readonly Expression[]): boolean =>
  operands.every((operand) => sameType(operand.type, type));

function isValidAccess({ pointer, alignment }: Access, type: Type): boolean {
  return (
    isPointerTo(pointer.type, type) &&
    (isArithmetic(type) || type.kind === 'pointer') &&
    alignment >= 1 &&
    Number.isInteger(Math.log2(alignment))
  );
}

function isValidIntrinsic({ name, type, operands }: Intrinsic): boolean {
  const [first, second] = operands;
  const exponent = withElement(type, I32);
  if (!first || !isArithmetic(type)) return false;
  if (name === 'decode_half') return type === F32 && first.type === U32;
  if (name === 'ilogb')
    return type === exponent && isFloat(first.type) && lanesOf(first.type) === lanesOf(type);
  if (name === 'ldexp' || name === 'pown' || name === 'rootn') {
    return isFloat(type) && first.type === type && second?.type === exponent;
  }
  if (!allHave(type, ...operands)) return false;
  if (ORDER_INTRINSICS.some((each) => each === name)) return operands.length === 2;
  if (INTEGER_INTRINSICS.some((each) => each === name)) return !isFloat(type);
  return name.startsWith('native_') ? elementOf(type) === F32 : isFloat(type);
}

function isWellTyped(node: Expression): boolean {
  const { type } = node;
  if (type.kind === 'vector' && (type.element === BOOL || ![2, 3, 4, 8, 16].includes(type.length)))
    return false;
  switch (node.kind) {
    case 'constant':
      if (node.type.kind === 'pointer') return node.value === 0;
      if (!isFloat(type) && !Number.isInteger(Number(node.value))) return false;
      return Object.is(constant(node.type, node.value).value, node.value);
    case 'read':
      return sameType(type, node.variable.type);
    case 'unary':
      return allHave(type, node.operand) && (node.operator === 'not' ? !isFloat(type) : isArithmetic(type));
    case 'binary':
      if (!isNumeric(type) || !allHave(type, node.left, node.right)) return false;
      if (type === BOOL) return '&|^'.includes(node.operator);
      return !isFloat(type) || '+-*/'.includes(node.operator);
    case 'compare':
      return allHave(node.left.type, node.right) && type === maskOf(node.left.type);
    case 'select':
      return (
        allHave(type, node.whenTrue, node.whenFalse) &&
        [BOOL, maskOf(type)].includes(node.condition.type as never)
      );
    case 'convert': {
      const from = node.operand.type;
      if (type.kind === 'pointer') return isIntegerScalar(from);
      if (from.kind === 'pointer') return isIntegerScalar(type);
      return type !== BOOL && lanesOf(type) === lanesOf(from);
    }
    case 'bitcast': {
      const from = node.operand.type;
      if (type.kind === 'pointer') return from.kind === 'pointer' && from.space === type.space;
      return isArithmetic(type) && isArithmetic(from) && sizeOf(type) === sizeOf(from);
    }
    case 'intrinsic':
      return isValidIntrinsic(node);
    case 'splat':
      return node.operand.type === node.type.element;
    case 'construct':
      return node.operands.length === node.type.length && allHave(node.type.element, ...node.operands);
    case 'swizzle': {
      const from = node.operand.type;
      if (from.kind !== 'vector' || !node.lanes.every((lane) => lane >= 0 && lane < from.length))
        return false;
      return type === (node.lanes.length === 1 ? from.element : vectorOf(from.element, node.lanes.length));
    }
    case 'insert':
      return (
        node.vector.type === type &&
        node.value.type === node.type.element &&
        node.lane >= 0 &&
        node.lane < node.type.length
      );
    case 'address':
      return isPointerTo(type, node.storage.type) && node.type.space === node.storage.space;
    case 'offset':
      return (
        type.kind === 'pointer' &&
        allHave(type, node.pointer) &&
        isIntegerScalar(node.index.type) &&
        sizeOf(node.index.type) >= 4
      );
    case 'member': {
      const from = node.pointer.type;
      return from.kind === 'pointer' && from.space === node.type.space && isPointerTo(type, node.field.type);
    }
    case 'load':
      return isValidAccess(node, type);
    case 'workItem':
      return type === U32;
    case 'argument':
      return type.kind === 'scalar' && type !== BOOL;
  }
}

function isWellTypedStatement(statement: Statement, owner: FunctionDefinition | undefined): boolean {
  const yields = (type: Type | undefined): boolean => {
    const result = declaredBy(statement);
    return !result || (type !== undefined && sameType(result.type, type));
  };
  switch (statement.kind) {
    case 'declare':
    case 'assign':
      return !statement.value || allHave(statement.variable.type, statement.value);
    case 'reserve':
      return statement.storage.space === 'private';
    case 'store':
      return (
        isValidAccess(statement, statement.value.type) &&
        statement.pointer.type.kind === 'pointer' &&
        statement.pointer.type.space !== 'constant'
      );
    case 'if':
      return statement.condition.type === BOOL;
    case 'return':
      // A block checked on its own may be the body of any function.
      if (!owner) return true;
      return owner.result && statement.value
        ? allHave(owner.result, statement.value)
        : !owner.result && !statement.value;
    case 'call': {
      const { parameters, result } = statement.callee;
      return (
        parameters.length === statement.operands.length &&
        parameters.every(({ type }, index) => allHave(type, statement.operands[index]!)) &&
        yields(result)
      );
    }
    case 'atomic': {
      const [pointer, ...values] = statement.operands;
      const type = values[0]?.type;
      return (
        type?.kind === 'scalar' &&
        values.length === (statement.operator === 'compareExchange' ? 2 : 1) &&
        allHave(type, ...values) &&
        isPointerTo(pointer!.type, type) &&
        (isInteger(type) || ['add', 'exchange'].includes(statement.operator)) &&
        yields(type)
      );
    }
    case 'collective': {
      const [value, lane] = statement.operands;
      return (
        value?.type.kind === 'scalar' &&
        lane?.type === (statement.operator === 'shuffle' ? U32 : undefined) &&
        yields(value.type)
      );
    }
    case 'print':
      return statement.operands.every(({ type }) => isNumeric(type));
    default:
      return true;
  }
}

function fail(problem: string, { kind, span }: Statement): never {
  throw new Error(
    `invalid IR: ${problem}, in the ${kind} at '${span.file.text.slice(span.start, span.end)}'`,
  );
}

function describe(node: Expression | Statement): string {
  const operands = operandsOf(node).map(({ type }) => typeName(type));
  return `ill-typed ${node.kind}(${operands.join(', ')})${'type' in node ? `: ${typeName(node.type)}` : ''}`;
}

/** Where a statement stands: `continuing` is directly inside one, with no loop of its own between. */
type Place = 'outside' | 'loop' | 'continuing';

/** Throws if `block`, or a function that it calls, breaks an invariant. `inScope` lists its parameters. */
export function validate(block: Block, inScope: Iterable<Named> = []): void {
  const functions = new Map<FunctionDefinition, 'entered' | 'checked'>();

  function checkFunction(body: Block, parameters: Iterable<Named>, owner?: FunctionDefinition): void {
    const scope = new Set(parameters);
    const declared = new Set(scope);

    function checkExpression(node: Expression, statement: Statement): void {
      for (const operand of operandsOf(node)) checkExpression(operand, statement);
      if (node.kind === 'read') checkScope(node.variable, statement);
      if (node.kind === 'address' && node.storage.space === 'private') checkScope(node.storage, statement);
      if (!isWellTyped(node)) fail(describe(node), statement);
    }

    function checkScope(named: Named, statement: Statement): void {
      if (!scope.has(named)) fail(`'${named.name}' is out of scope`, statement);
    }

    function checkStatement(statement: Statement, place: Place): void {
      for (const operand of operandsOf(statement)) checkExpression(operand, statement);
      if (!isWellTypedStatement(statement, owner)) fail(describe(statement), statement);
      const { kind } = statement;
      if (kind === 'assign') checkScope(statement.variable, statement);
      if ((kind === 'break' || kind === 'continue') && place !== 'loop')
        fail('a jump outside a loop body', statement);
      if (kind === 'return' && place === 'continuing') fail('a jump in `continuing`', statement);
      if (kind !== 'call') return;
      const { callee } = statement;
      if (functions.get(callee) === 'entered') fail(`'${callee.name}' is recursive`, statement);
      if (functions.has(callee)) return;
      functions.set(callee, 'entered');
      checkFunction(callee.body, callee.parameters, callee);
      functions.set(callee, 'checked');
    }

    function checkBlock(statements: Block, place: Place, mayExit = false): void {
      const introduced: Named[] = [];
      for (const statement of statements) {
        checkStatement(statement, place);
        if (statement.kind === 'if') {
          const inner = mayExit && statement === statements.at(-1) && isExitTest(statement) ? 'loop' : place;
          checkBlock(statement.then, inner);
          checkBlock(statement.otherwise, inner);
        } else if (statement.kind === 'loop') {
          checkBlock(statement.body, 'loop');
          checkBlock(statement.continuing, 'continuing', true);
        }
        const named = statement.kind === 'reserve' ? statement.storage : declaredBy(statement);
        if (!named) continue;
        if (declared.has(named)) fail(`'${named.name}' is declared twice`, statement);
        declared.add(named);
        scope.add(named);
        introduced.push(named);
      }
      for (const named of introduced) scope.delete(named);
    }

    checkBlock(body, 'outside');
  }

  checkFunction(block, inScope);
}
