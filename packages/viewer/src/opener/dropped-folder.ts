// A dropped folder's files. Only Chromium has handles, and it lets a page on disk read no entries.
import { SKIPPED_FOLDERS } from '@ljprof/symbolizer';
import type { PickedFile } from './messages';

export interface Folder {
  readonly name: string;
  contents(): AsyncIterable<File | Folder>;
}

type DirectoryHandle = FileSystemDirectoryHandle & {
  values(): AsyncIterable<FileSystemFileHandle | DirectoryHandle>;
};
type Item = DataTransferItem & { getAsFileSystemHandle?(): Promise<DirectoryHandle | null> };

function folderOfHandle(folder: DirectoryHandle): Folder {
  return {
    name: folder.name,
    async *contents() {
      for await (const handle of folder.values())
        yield handle.kind === 'file' ? await handle.getFile() : folderOfHandle(handle);
    },
  };
}

function folderOfEntry(folder: FileSystemDirectoryEntry): Folder {
  return {
    name: folder.name,
    async *contents() {
      const reader = folder.createReader();
      // A folder gives its entries a hundred at a time.
      const next = (): Promise<FileSystemEntry[]> =>
        new Promise((...settle) => reader.readEntries(...settle));
      for (let entries = await next(); entries.length > 0; entries = await next()) {
        for (const entry of entries) {
          yield entry.isFile
            ? await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle))
            : folderOfEntry(entry as FileSystemDirectoryEntry);
        }
      }
    },
  };
}

/** It must be called while the drop is being handled. It gives nothing for a file. */
export function folderOfItem(item: Item): Promise<Folder> | undefined {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) return undefined;
  const byEntry = folderOfEntry(entry as FileSystemDirectoryEntry);
  return Promise.resolve(item.getAsFileSystemHandle?.()).then(
    (handle) => (handle ? folderOfHandle(handle) : byEntry),
    () => byEntry,
  );
}

export async function* filesBelow(folder: Folder, prefix = ''): AsyncGenerator<PickedFile> {
  for await (const each of folder.contents()) {
    const path = prefix + each.name;
    if (each instanceof File) yield { path, file: each };
    else if (!SKIPPED_FOLDERS.includes(each.name)) yield* filesBelow(each, `${path}/`);
  }
}
