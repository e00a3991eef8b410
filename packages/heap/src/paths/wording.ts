import { ensurePrintable } from '@ljprof/base';
import type { HeapGraph } from '../graph/graph';
import { ThreadPlace } from '../stream/records';
import type { FunctionDefinition } from '../stream/survey';
import { EMPTY_PATH, type PathTree, type Whereabouts } from './path-tree';

export const FIBERS = '[fibers]';
const IDENTIFIER = /^[A-Za-z_]\w*$/;
const MODULES = 'package.loaded.';
const MOST_PATH_LENGTH = 300;

/** A file by its own name, and with its folder where that name says nothing. */
export function shortFile(file: string): string {
  return /(?:[^/]*\/)?init\.lua$|[^/]*$/.exec(file)?.[0] ?? file;
}

export function functionLabel({ name, file, line }: FunctionDefinition): string {
  return name || (line === 0 ? shortFile(file) : `${shortFile(file)}:${line}`);
}

/** Such as `{roles, user}`, or `''` for a table with no named field. */
export function shapeText({ shapes }: HeapGraph, shape: number, mostFields: number): string {
  const fields = shapes[shape];
  const shown = fields.length > mostFields ? [...fields.slice(0, mostFields), '...'] : fields;
  return fields.length > 0 ? `{${shown.join(', ')}}` : '';
}

export function locationOf({ function: definition, line }: Whereabouts = {}): string | undefined {
  return definition && `${shortFile(definition.file)}:${line}`;
}

/** Where threads stand, or where a variable is, by its number. */
export function placeText({ variables }: HeapGraph, place: number, isFiber = false): string {
  const definition = variables.get(place)?.function;
  if (definition) return `in ${functionLabel(definition)}`;
  if (place !== ThreadPlace.Ended) return 'outside Lua';
  return isFiber ? 'ended and not joined' : 'ended';
}

/** Each path as a programmer would write it, such as `package.loaded.shop.sessions[*].roles`. */
export class PathTexts {
  private readonly texts = new Map([[EMPTY_PATH, '']]);

  constructor(private readonly tree: PathTree) {}

  of(path: number): string {
    // A path is at most some tens of steps long.
    let text = this.texts.get(path);
    if (text === undefined) {
      text = this.write(path);
      if (text.length > MOST_PATH_LENGTH)
        text = ensurePrintable(
          `${text.slice(0, MOST_PATH_LENGTH / 3)} ... ${text.slice(-MOST_PATH_LENGTH / 2)}`,
        );
      this.texts.set(path, text);
    }
    return text;
  }

  private write(path: number): string {
    const { tree } = this;
    const { kind, text } = tree.lastStep(path);
    const parent = tree.parent[path];
    const after = tree.lastStep(parent).kind;
    const before = after === 'shared' ? `(${this.of(parent)})` : this.of(parent);
    switch (kind) {
      case 'field':
        if (!IDENTIFIER.test(text)) return `${before}['${text}']`;
        return after === 'globals' ? text : `${before}.${text}`;
      case 'element':
      case 'link':
      case 'code':
        return before + text;
      case 'frame':
        return after === 'root'
          ? `${before.slice(1, -1)} ${text}`
          : `${before}: coroutines ${text}`;
      case 'local':
        return `${before}: ${text}`;
      case 'upvalue':
        return `${after === 'field' && before.startsWith(MODULES) ? before.slice(MODULES.length) : before}: ${text}`;
      default:
        return text;
    }
  }
}
