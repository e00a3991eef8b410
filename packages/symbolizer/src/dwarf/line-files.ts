import type { Cursor } from '../bytes/cursor';
import { checkLimit, damaged, LIMITS } from '../bytes/limits';
import { Attribute, Form } from './constants';
import { type Encoding, readValue } from './forms';
import type { DwarfUnit } from './unit';

/** A file or folder, whose name is not decoded yet. */
interface PathEntry {
  form: number;
  value: number;
  folder: number;
}

const enum Content {
  path = 1,
  folder = 2,
}
const ABSOLUTE = /^(?:\/|[A-Za-z]:[\\/])/;

function joinPath(folder: string | undefined, path: string): string {
  if (!folder || ABSOLUTE.test(path)) return path;
  return folder.endsWith('/') ? folder + path : `${folder}/${path}`;
}

/** The files that a line table's header lists. */
export class LineFiles {
  private readonly folders: PathEntry[];
  private readonly files: PathEntry[];
  private readonly folderNames = new Map<number, string | undefined>();
  private readonly paths = new Map<number, string | undefined>();

  constructor(
    private readonly unit: DwarfUnit,
    header: Cursor,
    private readonly encoding: Encoding,
  ) {
    const isDescribed = encoding.version >= 5;
    this.folders = isDescribed ? this.readDescribed(header) : readListed(header, false);
    this.files = isDescribed ? this.readDescribed(header) : readListed(header, true);
  }

  /** For `DW_LNE_define_file`, by which a program before DWARF 5 may add a file. */
  define(cursor: Cursor): void {
    const file = readListedEntry(cursor, true);
    if (file) checkLimit(LIMITS.files, this.files.push(file));
  }

  pathOf(index: number): string | undefined {
    if (!this.paths.has(index)) this.paths.set(index, this.buildPath(index));
    return this.paths.get(index);
  }

  private buildPath(index: number): string | undefined {
    const file = this.files[index];
    const name = this.nameOf(file);
    if (!name) return undefined;
    // Folder 0 is where the compiler ran. DWARF 5 lists it, and the versions before leave it out.
    const home = this.folderName(0) ?? this.unit.stringOf(this.unit.root, Attribute.compDir);
    const folder = file.folder === 0 ? undefined : this.folderName(file.folder);
    return joinPath(home, joinPath(folder, name));
  }

  private folderName(index: number): string | undefined {
    const { folderNames } = this;
    if (!folderNames.has(index)) folderNames.set(index, this.nameOf(this.folders[index]));
    return folderNames.get(index);
  }

  private nameOf(entry?: PathEntry): string | undefined {
    return entry && this.unit.decodeString(entry.form, entry.value, 'line');
  }

  /** DWARF 5 first says which fields an entry has. */
  private readDescribed(header: Cursor): PathEntry[] {
    const fields = Array.from({ length: header.u8() }, () => ({
      content: header.uleb(),
      form: header.uleb(),
    }));
    const count = header.uleb();
    checkLimit(LIMITS.files, count);
    if (count > header.remaining) throw damaged('a line table lists more files than it holds');
    this.unit.sections.countSteps(count * fields.length);
    return Array.from({ length: count }, () => {
      const entry = { form: 0, value: 0, folder: 0 };
      for (const { content, form } of fields) {
        const value = readValue(header, form, this.encoding);
        if (content === Content.folder) entry.folder = value;
        if (content !== Content.path) continue;
        entry.form = form;
        entry.value = value;
      }
      return entry;
    });
  }
}

/** Before DWARF 5, a list counts from 1 and ends with an empty name. */
function readListed(header: Cursor, areFiles: boolean): PathEntry[] {
  const entries = [{ form: 0, value: 0, folder: 0 }];
  for (let entry; (entry = readListedEntry(header, areFiles));) {
    checkLimit(LIMITS.files, entries.push(entry));
  }
  return entries;
}

function readListedEntry(cursor: Cursor, isFile: boolean): PathEntry | undefined {
  const entry = { form: Form.string, value: cursor.offset, folder: 0 };
  if (cursor.skipString() === 0) return undefined;
  if (isFile) {
    entry.folder = cursor.uleb();
    cursor.uleb(); // Its time.
    cursor.uleb(); // Its size.
  }
  return entry;
}
