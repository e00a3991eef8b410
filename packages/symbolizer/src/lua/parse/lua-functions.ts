import { printable } from '@ljprof/base';
import { type Expression, type FunctionDeclaration, type Node, parse } from 'luaparse';

export interface LuaFunction {
  /** Printable. */
  readonly name: string;
  /** LuaJIT records a function at the line of its `(`, unless a `function` statement declares it. */
  readonly recordedLine: number;
  readonly lastLine: number;
}

/** What a node's place in the source says of a function that it is or holds. */
interface Visit {
  readonly node: Node;
  /** The variable or field that the node is assigned to. */
  readonly target?: string;
  /** The function that the node is passed to. */
  readonly receiver?: string;
  /** The nearest named function around the node. */
  readonly owner?: string;
}

const MAX_NAME_LENGTH = 100;
/** From the word `function` to the `(` of the parameters, with any comments between them. */
const HEAD = /(?:--\[(=*)\[[^]*?\]\1\]|--.*|[^(-]+)*/y;

/** A long name keeps its end, which says most. */
function shortened(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `…${name.slice(1 - MAX_NAME_LENGTH)}` : name;
}

function keyText(key: Expression): string {
  if (key.type === 'Identifier') return `[${key.name}]`;
  if (key.type !== 'StringLiteral' && key.type !== 'NumericLiteral') return '[…]';
  const word = /^['"]([A-Za-z_]\w*)['"]$/.exec(key.raw);
  return word ? `.${word[1]}` : `[${key.raw}]`;
}

/** `M.items[kind]:get`, with the arguments of calls left out. */
function pathText(expression: Expression): string | undefined {
  let text = '';
  for (let node = expression; text.length <= MAX_NAME_LENGTH; node = node.base) {
    if (node.type === 'Identifier') return shortened(node.name + text);
    if (!('base' in node)) break;
    if (node.type === 'MemberExpression') text = node.indexer + node.identifier.name + text;
    else text = (node.type === 'IndexExpression' ? keyText(node.index) : '()') + text;
  }
  return shortened(text).replace(/^[.:]/, '') || undefined;
}

function fieldName(table: string | undefined, key: string): string {
  return shortened(table === undefined ? key.replace(/^\./, '') : table + key);
}

function childNodes(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value): value is Node => typeof value?.type === 'string');
}

/** The parts of a node that is not a function. */
function partsOf({ node, target, receiver, owner }: Visit): Visit[] {
  switch (node.type) {
    case 'LocalStatement':
    case 'AssignmentStatement':
      return [
        ...node.variables.map((variable) => ({ node: variable, owner })),
        ...node.init.map((value, at) => {
          const variable = node.variables.at(at);
          return { node: value, target: variable && pathText(variable), owner };
        }),
      ];
    case 'TableConstructorExpression': {
      let position = 0;
      return node.fields.flatMap((field): Visit[] => {
        if (field.type === 'TableValue') {
          const name = target && fieldName(target, `[${++position}]`);
          return [{ node: field.value, target: name, receiver, owner }];
        }
        const key = field.type === 'TableKey' ? keyText(field.key) : `.${field.key.name}`;
        return [
          { node: field.key, owner },
          { node: field.value, target: fieldName(target, key), owner },
        ];
      });
    }
    case 'CallExpression':
    case 'TableCallExpression': {
      const callee = pathText(node.base);
      const values = [node.arguments]
        .flat()
        .map((value) => ({ node: value, receiver: callee, owner }));
      return [{ node: node.base, owner }, ...values];
    }
    case 'LogicalExpression':
      return [node.left, node.right].map((side) => ({ node: side, target, receiver, owner }));
    default:
      return childNodes(node).map((child) => ({ node: child, owner }));
  }
}

function describe(node: FunctionDeclaration, name: string, text: string): LuaFunction {
  const { loc, range } = node as Required<FunctionDeclaration> & { range: [number, number] };
  HEAD.lastIndex = range[0];
  const isStatement = node.identifier !== null && !node.isLocal;
  const headLines = isStatement
    ? 0
    : (HEAD.exec(text) as RegExpExecArray)[0].split('\n').length - 1;
  return {
    name: printable(name),
    recordedLine: loc.start.line + headLines,
    lastLine: loc.end.line,
  };
}

/** Respells, at the same length, what LuaJIT takes and luaparse does not. */
function forLuaparse(text: string): string {
  return text
    .replace(/^#.*/, (shebang) => ' '.repeat(shebang.length))
    .replace(/\bbreak(\s*);/g, 'break$1 ')
    .replace(/\b0b(?=[01]+(?:u?ll|llu|i)?\b)/gi, '0x')
    .replace(/\b(\d+|0x[\da-f]+)llu\b/gi, '$1ull')
    .replace(/\b0x\.(?=[\da-f])/gi, '0x0');
}

/**
 * The functions of a chunk whose lines end in `\n`, in the order of the source. Text that is not
 * Lua gives the line where it stops being so, or 0 if it nests too deeply to tell.
 */
export function findLuaFunctions(text: string): LuaFunction[] | { badLine: number } {
  let chunk: Node;
  try {
    chunk = parse(forLuaparse(text), {
      luaVersion: 'LuaJIT',
      // LuaJIT takes any byte above 127 in a name. The package's types wrongly forbid `true`.
      extendedIdentifiers: true as false,
      comments: false,
      locations: true,
      ranges: true,
    });
  } catch (error) {
    return { badLine: (error as { line?: number }).line ?? 0 };
  }

  const functions: LuaFunction[] = [];
  const pending: Visit[] = [{ node: chunk }];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const { node, target, receiver, owner } = visit;
    let parts: Visit[];
    if (node.type === 'FunctionDeclaration') {
      const own = node.identifier ? pathText(node.identifier) : target;
      const role = receiver ? `callback of ${receiver}` : owner ? `closure in ${owner}` : 'closure';
      functions.push(describe(node, own ?? role, text));
      parts = node.body.map((statement) => ({ node: statement, owner: own ?? owner }));
    } else {
      parts = partsOf(visit);
    }
    for (const part of parts.reverse()) pending.push(part);
  }
  return functions;
}
