// Reads the files that were picked, with the command's own code.
import { bytesOfBase64, LjprofError, printable } from '@ljprof/base';
import { compareText, type Profile } from '@ljprof/profile';
import { type Chunks, combine, Gathering, type ReadContext, readInput } from '@ljprof/read';
import {
  demangleProfile,
  Demangler,
  listedRoot,
  nameFromRoots,
  stripPrefixes,
} from '@ljprof/symbolizer';
import { pageDataOf } from '@ljprof/views';
import type { PickedFile, Report, SourceFolder, Task } from './messages';

/** Only a worker has it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const READ_SIZE = 4 << 20;

const report = (message: Report): void => postMessage(message);

/** Reads the next slice while the caller decodes one. */
async function* chunksOf(file: File, name: string, onBytes: (count: number) => void): Chunks {
  const read = (at: number): Promise<ArrayBuffer | undefined> =>
    file
      .slice(at, at + READ_SIZE)
      .arrayBuffer()
      .catch(() => undefined);
  for (let at = 0, next = read(0); at < file.size; at += READ_SIZE) {
    const bytes = await next;
    if (!bytes)
      throw new LjprofError('read-failed', 'cannot read it; has it changed since it was chosen?', {
        source: name,
      });
    next = read(at + READ_SIZE);
    onBytes(bytes.byteLength);
    yield new Uint8Array(bytes);
  }
}

function contextOf(demangler: Demangler, sources: SourceFolder | undefined): ReadContext {
  const listed = sources?.files.map(({ path, file }) => ({
    path,
    size: file.size,
    read: () => new Uint8Array(new FileReaderSync().readAsArrayBuffer(file)),
  }));
  const root = sources && listed && listedRoot(sources.name, listed);
  return {
    heapAnalysis: true,
    nameFrames: async (profile) =>
      demangleProfile(stripPrefixes(root ? nameFromRoots(profile, [root]) : profile), demangler),
  };
}

async function readAll(
  files: readonly PickedFile[],
  context: ReadContext,
  onBytes: (count: number) => void,
): Promise<Profile> {
  const gathering = new Gathering(context);
  for (const [index, { path, file }] of files
    .toSorted((a, b) => compareText(a.path, b.path))
    .entries()) {
    const name = printable(path);
    await gathering.add(index, name, () =>
      readInput({ name, chunks: chunksOf(file, name, onBytes) }, context),
    );
  }
  return combine([gathering.finish()]);
}

async function run({ selection: { inputs, baseline, sources }, demangler }: Task): Promise<Report> {
  const context = contextOf(new Demangler(() => bytesOfBase64(demangler)), sources);
  const totalBytes = [...inputs, ...(baseline ?? [])].reduce((sum, { file }) => sum + file.size, 0);
  let bytesRead = 0;
  const onBytes = (count: number): void => report({ bytesRead: (bytesRead += count), totalBytes });
  try {
    const before = baseline && (await readAll(baseline, context, onBytes));
    return { page: pageDataOf(await readAll(inputs, context, onBytes), { baseline: before }) };
  } catch (error) {
    return { failure: error instanceof LjprofError ? error.message : `reading failed: ${error}` };
  }
}

addEventListener('message', ({ data }: MessageEvent<Task>) => void run(data).then(report));
