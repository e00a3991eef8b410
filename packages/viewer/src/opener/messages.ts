// What the page that opens dumps and its worker say to each other.
import type { PageData } from '@ljprof/views';

export interface PickedFile {
  /** Below the folder that was picked, if one was. */
  readonly path: string;
  readonly file: File;
}

export interface SourceFolder {
  readonly name: string;
  readonly files: readonly PickedFile[];
}

/** What is to be shown. */
export interface Selection {
  /** They are merged. */
  readonly inputs: readonly PickedFile[];
  /** What they are compared with. */
  readonly baseline?: readonly PickedFile[];
  readonly sources?: SourceFolder;
}

export interface Task {
  readonly selection: Selection;
  /** The demangler's WebAssembly, as base64. */
  readonly demangler: string;
}

export type Report =
  | { readonly bytesRead: number; readonly totalBytes: number }
  | { readonly page: PageData }
  | { readonly failure: string };
