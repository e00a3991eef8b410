// Whose code a frame is: which file, and which folder, rock or library.
import type { Frame } from '../../model/profile';

/**
 * - `program` is Lua that is in no rock; `rock` is Lua under a LuaRocks tree or a system's Lua folder.
 * - `tarantool` is the Lua that is built into Tarantool.
 * - `native` is an executable or a shared library; `vm` is LuaJIT's builtins and its own work.
 */
export type Origin = 'program' | 'rock' | 'tarantool' | 'native' | 'vm';

export interface Home {
  /** A file, a folder, a rock, a library, or a stand-in such as `[builtins]`. */
  readonly name: string;
  readonly origin: Origin;
}

/** Captures the folder that holds a project's own tree, if it is one, and the rock. */
const ROCK =
  /^(?:(.*?)\/?(?:\.rocks|lua_modules)\/|.*?(?<![^/]))(?:share\/(?:tarantool|lua\/[\d.]+|luajit-[^/]+)|lualib)\/([^/]+?)(?:\.lua$|\/)/;

export function isTarantoolLua({ file }: Pick<Frame, 'file'>): boolean {
  return file?.startsWith('builtin/') === true;
}

const isLua = ({ kind }: Frame): boolean => kind === 'lua' || kind === 'trace';

function originOf(frame: Frame): Origin {
  if (!isLua(frame)) return frame.kind === 'native' ? 'native' : 'vm';
  if (isTarantoolLua(frame)) return 'tarantool';
  return frame.source === undefined && ROCK.test(frame.file ?? '') ? 'rock' : 'program';
}

export function fileOf(frame: Frame): Home {
  const { kind, name, file, module, source } = frame;
  const origin = originOf(frame);
  if (kind === 'native') return { name: file ?? module ?? '[native]', origin };
  if (!isLua(frame)) return { name: kind === 'builtin' ? '[builtins]' : name, origin };
  return { name: source === undefined ? (file ?? '[lua]') : '[strings]', origin };
}

/** `/srv` for `/srv/shop/app.lua`; and nothing for a path from the working folder, which is the project's. */
function anchorOf(file: string): string | undefined {
  return /^(?:\/[^/]+|\.\.)(?=\/)/.exec(file)?.[0];
}

/** The deepest folder that holds all the files and some folder of them, or else the one above. */
function rootOf(files: readonly string[]): string {
  const folders = files.map((file) => file.slice(0, file.lastIndexOf('/') + 1));
  const above = (folder: string): string =>
    folder.slice(0, folder.lastIndexOf('/', folder.length - 2) + 1);
  let root = folders[0];
  for (const folder of folders) while (!folder.startsWith(root)) root = above(root);
  return folders.every((folder) => folder === root) ? above(root) : root;
}

/** Tells the module of each frame of one profile. A top folder is at the top of the project, not of the disk. */
export class Modules {
  /** Those that hold a tree of rocks, the deepest first. */
  private readonly projects: string[];
  private readonly rootOfAnchor = new Map<string, string>();

  constructor(frames: readonly Frame[]) {
    const files = new Set(frames.filter(isLua).map((frame) => fileOf(frame).name));
    const projects = new Set(Array.from(files, (file) => ROCK.exec(file)?.[1]));
    this.projects = [...projects].flatMap((folder) => (folder ? `${folder}/` : []));
    this.projects.sort((a, b) => b.length - a.length);
    const filesOfAnchor = new Map<string, string[]>();
    for (const file of files) {
      const anchor = anchorOf(file);
      if (anchor === undefined || ROCK.test(file) || this.projectOf(file)) continue;
      if (!filesOfAnchor.get(anchor)?.push(file)) filesOfAnchor.set(anchor, [file]);
    }
    for (const [anchor, each] of filesOfAnchor) this.rootOfAnchor.set(anchor, rootOf(each));
  }

  of(frame: Frame): Home {
    const { name: file, origin } = fileOf(frame);
    if (origin === 'native') return { name: frame.module ?? '[native]', origin };
    if (origin === 'vm') return { name: file, origin };
    if (origin === 'rock') return { name: ROCK.exec(file)?.[2] ?? file, origin };
    const root = this.projectOf(file) ?? this.rootOfAnchor.get(anchorOf(file) ?? '') ?? '';
    return { name: file.slice(root.length).split('/').find(Boolean) ?? file, origin };
  }

  private projectOf(file: string): string | undefined {
    return this.projects.find((folder) => file.startsWith(folder));
  }
}
