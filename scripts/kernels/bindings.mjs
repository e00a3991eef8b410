// The TypeScript side of a kernel, written from what the AssemblyScript compiler knows of it.
import { CommonFlags, DecoratorFlags, ElementKind } from 'assemblyscript';

const pascalCase = (name) => name[0].toUpperCase() + name.slice(1);
const isOurs = ({ internalName }) => !internalName.startsWith('~lib/');
const block = (head, lines) =>
  `export ${head} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;

/** Indices into a Float64Array for an `f64`, and into an Int32Array for the rest. A narrow field is in the low bits. */
function indicesOf({ name, type, memoryOffset }) {
  const field = pascalCase(name);
  if (type.isFloatValue && type.byteSize === 8) return [`${field} = ${memoryOffset / 8},`];
  if (type.byteSize <= 4) return memoryOffset % 4 ? [] : [`${field} = ${memoryOffset / 4},`];
  return [`${field}Low = ${memoryOffset / 4},`, `${field}High = ${memoryOffset / 4 + 1},`];
}

function layoutOf({ name, members, nextMemoryOffset: bytes }) {
  const fields = [...members.values()].map(({ instance }) => instance).filter((it) => it?.isField);
  const sizes = Object.entries({ Bytes: bytes, Ints: bytes / 4, Doubles: bytes / 8 });
  return (
    block(`const enum ${name}Field`, fields.flatMap(indicesOf)) +
    block(
      `const enum ${name}Size`,
      sizes.filter(([, size]) => Number.isInteger(size)).map((size) => `${size.join(' = ')},`),
    )
  );
}

function memberOf(name, { kind, functionTypeNode }) {
  if (kind !== ElementKind.FunctionPrototype)
    return `readonly ${name}: { readonly value: number };`;
  const typeOf = (node) => ({ void: 'void', u64: 'bigint', i64: 'bigint' })[node.range] ?? 'number';
  const parameters = functionTypeNode.parameters.map((it) => `${it.name.text}: ${typeOf(it.type)}`);
  return `${name}(${parameters.join(', ')}): ${typeOf(functionTypeNode.returnType)};`;
}

/**
 * For each exported `@unmanaged` class `X`, the enums `XField` and `XSize`; each exported enum; and
 * the interfaces `KernelExports` and `KernelHost`, of the kernel's index.ts and host.ts.
 */
export function bindingsOf(program, folder) {
  const isShared = (element) => isOurs(element) && element.is(CommonFlags.Export);
  const records = [...program.instancesByName.values()].filter(
    (it) =>
      it.kind === ElementKind.Class &&
      it.hasDecorator(DecoratorFlags.Unmanaged) &&
      !it.typeArguments &&
      isShared(it.prototype),
  );
  const enums = [...program.elementsByName.values()].filter(
    (it) => it.kind === ElementKind.Enum && isShared(it),
  );
  const membersOf = (file) =>
    [...program.filesByName.get(`${folder}/${file}`).exports].map((entry) => memberOf(...entry));
  return [
    ...records.map(layoutOf),
    ...enums.map(({ declaration }) => `${declaration.range}\n`),
    block('interface KernelExports', [
      'readonly memory: WebAssembly.Memory;',
      ...membersOf('index'),
    ]),
    ...(program.filesByName.has(`${folder}/host`)
      ? [block('interface KernelHost', membersOf('host'))]
      : []),
  ].join('');
}
