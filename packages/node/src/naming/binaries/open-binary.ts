import { LjprofError, type Warning } from '@ljprof/base';
import type { NamingOptions } from '../options';

/** A function that runs at an address. A field that the binary does not give is undefined. */
export interface BinaryFrame {
  /** Demangled, with no parameters. */
  readonly function?: string;
  /** The name as the binary spells it, mangled. */
  readonly symbol?: string;
  /** The source file, if the binary has line tables. */
  readonly file?: string;
  /** Of the address in the innermost frame, and of the inlined call in each of the others. */
  readonly line?: number;
}

/** An open ELF file. */
export interface Binary {
  /**
   * The frames at one of the file's own addresses, as `nm` and `objdump` show them. They run from
   * the innermost inlined call to the function that holds it, and are none if nothing is known.
   * Many addresses are quickest in ascending order.
   */
  lookup(address: bigint | number): BinaryFrame[];
  /** What could not be found or read. A lookup can add to them. */
  readonly warnings: readonly Warning[];
  /** Releases the file, and all that was read from it. */
  close(): void;
}

function toAddress(address: bigint | number): number {
  if (
    (typeof address !== 'bigint' && !Number.isSafeInteger(address)) ||
    address < 0 ||
    address >= 2n ** 64n
  ) {
    throw new LjprofError('bad-option', 'an address must be a whole number from 0 to 2^64 - 1');
  }
  // The reader holds addresses as signed numbers, which keeps those of a kernel exact.
  return Number(BigInt.asIntN(64, BigInt(address)));
}

/**
 * Opens an executable, a shared library, an object file or a debug file, to look up its addresses.
 * It reads only the headers; the rest is read as lookups need it.
 */
export async function openBinary(
  path: string,
  options: Pick<NamingOptions, 'debugDirs'> = {},
): Promise<Binary> {
  const { openBinaryFile } = await import('./binary-file');
  let file: Awaited<ReturnType<typeof openBinaryFile>> | undefined = await openBinaryFile(
    path,
    options.debugDirs,
  );
  return {
    lookup(address) {
      if (!file) throw new LjprofError('bad-option', 'the binary is closed');
      return file.binary
        .framesAt(toAddress(address))
        .map(({ function: name, symbol, file, line }) => ({ function: name, symbol, file, line }));
    },
    warnings: file.binary.warnings,
    close() {
      file?.close();
      file = undefined;
    },
  };
}
