export { blankLua } from '@ljprof/base';
export { inFile } from './bytes/limits';
export { type ByteSource, readExactly } from './bytes/pages';
export { demangleProfile } from './demangle/demangle-profile';
export { Demangler } from './demangle/demangler';
export { type SectionDecompressors, hasDwarf } from './elf/debug-sections';
export { ElfFile } from './elf/elf-file';
export { buildIdOf, type DebugLink, debugLinkOf } from './elf/identity';
export { type ListedSource, listedRoot } from './lua/find/listed-root';
export {
  MAX_SOURCE_BYTES,
  SKIPPED_FOLDERS,
  type SourceRoot,
  type SourceText,
  TOO_LARGE,
} from './lua/find/source-root';
export { nameFromRoots, nameFromTexts } from './lua/name-lua-frames';
export { LuaSource } from './lua/parse/lua-source';
export { excerpt, isExcerptOf, type LineRange } from './lua/share/excerpt';
export { placesByFile, sourceSharer, touchedLines, withoutSecrets } from './lua/share/share';
export { ElfBinary } from './native/binary';
export type { DumpSymbol } from './native/dump-symbols';
export { NativeNamer } from './native/native-namer';
export { stripPrefixes } from './strip-prefixes';
