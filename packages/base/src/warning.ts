/** Something that a reader of the result should know. */
export interface Warning {
  /** The kind of warning, for programs: `cut`, `damaged` and `skipped` mean that input was lost. */
  readonly code: string;
  /** One line, for a person. */
  readonly message: string;
  /** The name of the input that it is about. */
  readonly source?: string;
  /** Where it arose, in bytes of the uncompressed dump. */
  readonly offset?: number;
}
