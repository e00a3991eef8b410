import { LjprofError } from '@ljprof/base';
import { ElfBinary, ElfFile, hasDwarf, inFile } from '@ljprof/symbolizer';
import { demangler } from '../demangler';
import { openFile } from '../open-file';
import { type DebugSearch, findDebugFile } from './debug-file';
import { MINI_DEBUG_SECTION, readMiniDebugInfo } from './mini-debug-info';
import { SectionBuffers } from './section-buffers';

export interface BinaryFile {
  readonly binary: ElfBinary;
  close(): void;
}

function searchIfStripped(elf: ElfFile, path: string, debugDirs: readonly string[]): DebugSearch {
  try {
    return hasDwarf(elf) ? {} : findDebugFile(elf, path, debugDirs);
  } catch (error) {
    if (!(error instanceof LjprofError)) throw error;
    return { problem: `its debug file cannot be sought (${error.message})` };
  }
}

/** Opens an ELF file, and its debug file if it has no DWARF of its own. */
export async function openBinaryFile(
  path: string,
  debugDirs: readonly string[] = [],
): Promise<BinaryFile> {
  const file = openFile(path);
  let search: DebugSearch = {};
  const decompressors = new SectionBuffers();
  const close = (): void => {
    file.close();
    search.found?.file.close();
    decompressors.free();
  };
  try {
    const elf = inFile(file.name, () => new ElfFile(file));
    search = searchIfStripped(elf, path, debugDirs);
    const mini =
      search.found || hasDwarf(elf) ? undefined : await readMiniDebugInfo(elf).catch(() => null);
    const binary = new ElfBinary({
      elf,
      debugElf: search.found?.elf ?? mini ?? undefined,
      decompressors,
      demangler,
    });
    if (mini === null) {
      binary.warn(
        'binary-damaged',
        file.name,
        `its symbols are in ${MINI_DEBUG_SECTION}, which cannot be unpacked; some names are missing`,
      );
    }
    if (search.problem) {
      binary.warn(
        'debug-file-missing',
        file.name,
        `${search.problem}; names come from its symbols alone`,
      );
    }
    return { binary, close };
  } catch (error) {
    close();
    throw error;
  }
}
