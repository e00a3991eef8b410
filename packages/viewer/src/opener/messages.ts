// What the page that opens dumps and its worker say to each other.
import type { Profile } from '@ljprof/profile';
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

/**
 * Files that are merged. They are read once: by the time that the profile is compared or gets its
 * source, a path may hold a newer recording.
 */
export interface PickedSide {
  readonly files: readonly PickedFile[];
  /** What they hold, without any source from a folder, once they have been read. */
  readonly profile?: Profile;
}

/** What is to be shown. */
export interface Selection {
  /** None, one, or the before and after sides of a comparison. */
  readonly sides: readonly PickedSide[];
  readonly sources: readonly SourceFolder[];
}

export interface Task {
  readonly selection: Selection;
  /** The demangler's WebAssembly, as base64. */
  readonly demangler: string;
}

export type WorkerReport =
  | { readonly bytesRead: number; readonly totalBytes: number }
  | { readonly page: PageData; readonly profiles: readonly Profile[] }
  | { readonly failure: string };
