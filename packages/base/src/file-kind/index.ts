export {
  type FileKind,
  HEAD_SIZE,
  isTarHeader,
  kindOfFile,
  MANIFEST_MARK,
  SNAPSHOT_MARK,
  MANIFEST_NAME,
} from './file-kind';
export { findLateDump, foreignFileError } from './foreign-file';
