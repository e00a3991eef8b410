// Files and folders, from a chooser or from a drop.
import { SKIPPED_FOLDERS } from '@ljprof/symbolizer';
import type { PickedFile, SourceFolder } from './messages';

export interface Dropped {
  readonly files: PickedFile[];
  readonly sources?: SourceFolder;
}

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

async function* filesBelow(
  folder: FileSystemDirectoryEntry,
  prefix = '',
): AsyncGenerator<PickedFile> {
  const reader = folder.createReader();
  // A folder gives its entries a hundred at a time.
  for (
    let entries;
    (entries = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle)))
      .length > 0;
  ) {
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (entry.isFile)
        yield {
          path,
          file: await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle)),
        };
      else if (!SKIPPED_FOLDERS.includes(entry.name))
        yield* filesBelow(entry as FileSystemDirectoryEntry, `${path}/`);
    }
  }
}

/** A folder with Lua in it is source. Any other stands for its own files, as it does for the command. */
export async function droppedOf({ items }: DataTransfer): Promise<Dropped> {
  // The items are good only until the first await.
  const dropped = Array.from(items, (item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const files: PickedFile[] = [];
  let sources: SourceFolder | undefined;
  for (const { entry, file } of dropped) {
    if (!entry?.isDirectory) {
      if (file) files.push({ path: file.name, file });
      continue;
    }
    const inside: PickedFile[] = [];
    for await (const each of filesBelow(entry as FileSystemDirectoryEntry)) inside.push(each);
    if (inside.some(({ path }) => path.endsWith('.lua')))
      sources = { name: entry.name, files: inside };
    else
      files.push(
        ...inside
          .filter(({ path }) => /^[^./][^/]*$/.test(path))
          .map((each) => ({ ...each, path: `${entry.name}/${each.path}` })),
      );
  }
  return { files, sources };
}
