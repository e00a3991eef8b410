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
import type { PickedFile, WorkerReport, SourceFolder, Task } from './messages';

/** Only a worker has it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

const READ_SIZE = 4 << 20;

const report = (message: WorkerReport): void => postMessage(message);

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

function withSources(profile: Profile, sources: readonly SourceFolder[]): Profile {
  const roots = sources.map(({ name, files }) =>
    listedRoot(
      name,
      files.map(({ path, file }) => ({
        path,
        size: file.size,
        read: () => new Uint8Array(new FileReaderSync().readAsArrayBuffer(file)),
      })),
    ),
  );
  return roots.length > 0 ? stripPrefixes(nameFromRoots(profile, roots)) : profile;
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

async function run({
  selection: { sides, sources },
  demangler: code,
}: Task): Promise<WorkerReport> {
  const demangler = new Demangler(() => bytesOfBase64(code));
  const context: ReadContext = {
    heapAnalysis: true,
    nameFrames: async (profile) => demangleProfile(stripPrefixes(profile), demangler),
  };
  const totalBytes = sides
    .flatMap(({ files, profile }) => (profile ? [] : files))
    .reduce((sum, { file }) => sum + file.size, 0);
  let bytesRead = 0;
  const onBytes = (count: number): void => report({ bytesRead: (bytesRead += count), totalBytes });
  try {
    const profiles: Profile[] = [];
    for (const { files, profile } of sides)
      profiles.push(profile ?? (await readAll(files, context, onBytes)));
    const [after, baseline] = profiles.map((profile) => withSources(profile, sources)).reverse();
    return { page: pageDataOf(after, { baseline }), profiles };
  } catch (error) {
    return { failure: error instanceof LjprofError ? error.message : `reading failed: ${error}` };
  }
}

addEventListener('message', ({ data }: MessageEvent<Task>) => void run(data).then(report));
