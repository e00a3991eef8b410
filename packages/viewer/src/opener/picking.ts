// Files and folders, from a chooser or from a drop.
import { type FileKind, HEAD_SIZE, kindOfFile } from '@ljprof/base';
import { filesBelow, type Folder, folderOfItem } from './dropped-folder';
import type { PickedFile, SourceFolder } from './messages';

export interface Dropped {
  readonly files: PickedFile[];
  readonly sources: SourceFolder[];
}

const PROFILE_KINDS: readonly FileKind[] = ['dump', 'recording', 'samples', 'zstd'];

const isLua = ({ path }: PickedFile): boolean => path.endsWith('.lua');
const isHidden = ({ path }: PickedFile): boolean => /(^|\/)\./.test(path);

export function filesOf(input: HTMLInputElement): PickedFile[] {
  return Array.from(input.files ?? [], (file) => ({ path: file.name, file }));
}

export function folderOf(input: HTMLInputElement): SourceFolder {
  const files = Array.from(input.files ?? []);
  const [name] = files[0].webkitRelativePath.split('/');
  return {
    name,
    files: files.map((file) => ({ path: file.webkitRelativePath.slice(name.length + 1), file })),
  };
}

async function inflatedHeadOf(file: File): Promise<Uint8Array> {
  const reader = file.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const { value = new Uint8Array() } = await reader.read();
  await reader.cancel();
  return value;
}

/** Among source, a file is a profile only if its first bytes or its name leave no doubt. */
async function isProfile({ path, file }: PickedFile): Promise<boolean> {
  if (/\.(ljprof|folded|collapsed|pprof|pb)(\.gz)?$/.test(path)) return true;
  try {
    const kind = kindOfFile(new Uint8Array(await file.slice(0, HEAD_SIZE).arrayBuffer()));
    return PROFILE_KINDS.includes(kind === 'gzip' ? kindOfFile(await inflatedHeadOf(file)) : kind);
  } catch {
    return false;
  }
}

/** A folder with Lua in it is source, and gives the profiles that lie among that. Any other gives all its files. */
async function contentsOf(folder: Folder): Promise<Dropped> {
  const { name } = folder;
  const inside: PickedFile[] = [];
  for await (const each of filesBelow(folder)) inside.push(each);
  const isSource = inside.some(isLua);
  const files: PickedFile[] = [];
  for (const each of inside) {
    if (isHidden(each) || isLua(each) || (isSource && !(await isProfile(each)))) continue;
    files.push({ ...each, path: `${name}/${each.path}` });
  }
  return { files, sources: isSource ? [{ name, files: inside }] : [] };
}

export async function droppedOf({ items }: DataTransfer): Promise<Dropped> {
  // The items are good only until the first await.
  const dropped = Array.from(items, async (item): Promise<Dropped> => {
    const [folder, file] = [folderOfItem(item), item.getAsFile()];
    if (folder) return contentsOf(await folder);
    const files = file ? [{ path: file.name, file }] : [];
    return files.some(isLua)
      ? { files: [], sources: [{ name: files[0].path, files }] }
      : { files, sources: [] };
  });
  const parts = await Promise.all(dropped);
  return {
    files: parts.flatMap(({ files }) => files),
    sources: parts.flatMap(({ sources }) => sources),
  };
}
