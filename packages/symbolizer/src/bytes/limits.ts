import { LjprofError } from '@ljprof/base';

/** Each is far above what compilers write. docs/symbols.md lists them. */
export const LIMITS = {
  sections: { most: 1_000_000, of: 'sections' },
  symbols: { most: 16_000_000, of: 'symbols in a table' },
  nameBytes: { most: 2 ** 20, of: 'bytes in a name' },
  allNameBytes: { most: 2 ** 30, of: 'bytes in all the names of functions' },
  loadedBytes: { most: 2 ** 30, of: 'bytes in a section that is compressed or needs relocating' },
  units: { most: 4_000_000, of: 'units' },
  abbreviations: { most: 100_000, of: 'abbreviations in a unit' },
  attributes: { most: 255, of: 'attributes in an entry' },
  nesting: { most: 1000, of: 'levels of nested entries' },
  references: { most: 32, of: "references on the way to a function's name" },
  ranges: { most: 4_000_000, of: 'address ranges in an index' },
  scopes: { most: 4_000_000, of: 'functions and inlined calls in a unit' },
  files: { most: 1_000_000, of: 'files or folders in a line table' },
  rows: { most: 8_000_000, of: 'rows in a line table' },
  steps: { most: 100_000_000, of: 'steps to look up one address' },
} as const;

export function checkLimit({ most, of }: { most: number; of: string }, count: number): void {
  if (count <= most) return;
  throw new LjprofError('over-limit', `it is past the limit of ${most} ${of}`);
}

export function damaged(reason: string): LjprofError {
  return new LjprofError('bad-binary', reason);
}

/** Runs `read`, and puts the file's name before any complaint about its contents. */
export function inFile<T>(source: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof LjprofError) || error.source !== undefined) throw error;
    throw new LjprofError(error.code, error.message, { source });
  }
}
