import { printable } from '@ljprof/base';
import { type FunctionDeclaration, type Node, parse } from 'luaparse';
import { holdsFunction, partsOf, pathText, roleOf, type Visit } from './function-names';

export interface LuaFunction {
  /** Printable. */
  readonly name: string;
  /** LuaJIT records a function at the line of its `(`, unless a `function` statement declares it. */
  readonly recordedLine: number;
  readonly lastLine: number;
}

function describe(node: FunctionDeclaration, name: string, text: string): LuaFunction {
  const { loc, range } = node as Required<FunctionDeclaration> & { range: [number, number] };
  const isStatement = node.identifier !== null && !node.isLocal;
  const headLines = isStatement
    ? 0
    : text.slice(range[0], text.indexOf('(', range[0])).split('\n').length - 1;
  return {
    name: printable(name),
    recordedLine: loc.start.line + headLines,
    lastLine: loc.end.line,
  };
}

/** Respells, at the same length, what LuaJIT takes and luaparse does not. */
function forLuaparse(text: string): string {
  return text
    .replace(/\bbreak(\s*);/g, 'break$1 ')
    .replace(/\b0b(?=[01]+(?:u?ll|llu|i)?\b)/gi, '0x')
    .replace(/\b(\d+|0x[\da-f]+)llu\b/gi, '$1ull')
    .replace(/\b0x\.(?=[\da-f])/gi, '0x0');
}

/** No name is made of these, so all that matters in them is the functions. */
const CONTAINER = /Statement$|^Table(?!Call)/;

/** Empties the nodes that hold no function as they are made. They are most of a data file's tree. */
function pruner(): (node: Node) => void {
  let lastFunctionEnd = 0;
  return (node: Node & { range?: [start: number, end: number] }) => {
    const [start, end] = node.range as [number, number];
    if (node.type === 'FunctionDeclaration') lastFunctionEnd = end;
    if (start < lastFunctionEnd) return;
    node.loc = node.range = undefined;
    if (!CONTAINER.test(node.type)) return;
    for (const key in node) if (key !== 'type') Reflect.set(node, key, undefined);
  };
}

/**
 * The functions of a blanked chunk, in the order of the source. Text that is not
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
      onCreateNode: pruner(),
    });
  } catch (error) {
    return { badLine: (error as { line?: number }).line ?? 0 };
  }

  const functions: LuaFunction[] = [];
  const pending: Visit[] = [{ node: chunk }];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    const { node, target, owner } = visit;
    let parts: Visit[];
    if (node.type === 'FunctionDeclaration') {
      const own = node.identifier ? pathText(node.identifier) : target;
      functions.push(describe(node, own ?? roleOf(visit), text));
      parts = node.body.map((statement) => ({ node: statement, owner: own ?? owner }));
    } else {
      parts = partsOf(visit);
    }
    for (const part of parts.reverse()) if (holdsFunction(part.node)) pending.push(part);
  }
  return functions;
}
