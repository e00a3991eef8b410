import { readdir, stat, type Stats } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LjprofError, printable, printableBytes, type Warning } from '@ljprof/base';
import { compareText } from '@ljprof/profile';
import { type ListedFile, pathOf, type Source } from '../input/source';
import { readError } from '../input/system-error';
import { parseWindowName } from '../watch/window-names';
import { windowsDuring } from './windows-during';

export interface Inputs {
  /** Streams and bytes, which cannot be handed to another thread. */
  readonly local: readonly Source[];
  /** Sorted, so that neither the result nor an error depends on the order they were given in. */
  readonly files: readonly ListedFile[];
  /** Not known if any is a pipe or a stream. */
  readonly totalBytes?: number;
  readonly warnings: readonly Warning[];
}

interface FoundFile extends ListedFile {
  /** None if the file cannot be reached. Reading it will say why. */
  readonly stats?: Stats;
}

async function entryAt(pathBytes: Buffer): Promise<FoundFile> {
  const stats = await promisify(stat)(pathBytes).catch(() => undefined);
  return { pathBytes, name: printableBytes(pathBytes), stats };
}

/** Hidden files are an editor's or a copy's leftovers, and a pipe might wait for ever. */
async function filesIn(folder: string, warnings: Warning[]): Promise<FoundFile[]> {
  const names = await promisify(readdir)(folder, 'buffer').catch((error) =>
    Promise.reject(readError(error, printable(folder))),
  );
  const start = Buffer.from(join(folder, 'x').slice(0, -1));
  const visible = names.filter((name) => name.indexOf('.') !== 0);
  // A day of windows is thousands of files, of which a range may leave a few. So they are looked at later.
  const entries = await Promise.all(
    visible.map(async (name): Promise<FoundFile> => {
      const pathBytes = Buffer.concat([start, name]);
      return parseWindowName(name.toString())
        ? { pathBytes, name: printableBytes(pathBytes) }
        : entryAt(pathBytes);
    }),
  );
  const files = entries.filter(({ stats }) => stats?.isFile() ?? true);
  const source = printable(folder);
  const hasFolders = entries.some(({ stats }) => stats?.isDirectory());
  const advice = `to read the folders inside it, name them: ${join(source, '*/')}`;
  if (files.length === 0) {
    const message = `this folder has no files${hasFolders ? `; ${advice}` : ''}`;
    throw new LjprofError('not-found', message, { source });
  }
  if (hasFolders) {
    warnings.push({
      code: 'subfolders',
      message: `only its own files are read; ${advice}`,
      source,
    });
  }
  return files;
}

/** Puts the files of each folder in its place. */
export async function listInputs(
  sources: readonly Source[],
  during: readonly string[] = [],
): Promise<Inputs> {
  const local = sources.filter((source) => pathOf(source) === undefined);
  const given = sources.map(pathOf).filter((path) => path !== undefined);
  const warnings: Warning[] = [];
  const groups: FoundFile[][] = [];
  for (const path of given.sort(compareText)) {
    const entry = await entryAt(Buffer.from(path));
    groups.push(entry.stats?.isDirectory() ? await filesIn(path, warnings) : [entry]);
  }
  const chosen = windowsDuring(groups.flat(), local.length > 0 ? [] : during, warnings);
  const files = await Promise.all(
    chosen.map(async (entry) => (entry.stats ? entry : entryAt(Buffer.from(entry.pathBytes)))),
  );
  const sizes = [
    ...local.map((source) => (ArrayBuffer.isView(source) ? source.length : NaN)),
    ...files.map(({ stats }) => (stats === undefined || stats.isFile() ? (stats?.size ?? 0) : NaN)),
  ];
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  return {
    local,
    files: files
      .map(({ pathBytes, name }) => ({ pathBytes, name }))
      .sort((a, b) => compareText(a.name, b.name)),
    totalBytes: Number.isNaN(totalBytes) ? undefined : totalBytes,
    warnings,
  };
}
