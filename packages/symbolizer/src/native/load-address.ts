import { checkLimit, inFile, LIMITS } from '../bytes/limits';
import type { ElfFile } from '../elf/elf-file';
import { SymbolType } from '../elf/symbol-entries';
import { symbolEntriesOf } from '../elf/symbol-table';
import type { ElfBinary } from './binary';
import type { DumpSymbols } from './dump-symbols';

/** Where a binary lay in the recorded process. */
export interface BinaryPlacement {
  /** What the loader added to the binary's addresses. Empty if it is not the recorded build. */
  readonly biases: readonly number[];
  /** The binary's functions, by its own addresses. */
  readonly functionStarts: ReadonlySet<number>;
  /** At the likeliest bias, the symbols on which the dump and the binary agree, and the others. */
  readonly agreeing: number;
  readonly differing: number;
}

interface BiasEvidence {
  /** For each bias, the binary's addresses that the dump then has under the same name. */
  readonly votes: Map<number, Set<number>>;
  readonly functionStarts: Set<number>;
  /** Those that are in every copy of the binary, however it was stripped. */
  readonly exported: Set<number>;
  /** Whether the binary has local names, which a stripped copy lacks. */
  hasLocalNames: boolean;
  /** The biases at which the dump has some of them. */
  readonly localVotes: Set<number>;
}

const PAGE_SIZE = 4096;
const MAX_BIASES = 10_000;
const MAX_COPIES = 64;

/** Reads the symbols as the profiler does: all of type FUNC, whether defined here or not. */
function gather(elf: ElfFile, dump: DumpSymbols, evidence: BiasEvidence): void {
  const entries = symbolEntriesOf(elf);
  let nameBytes = 0;
  let steps = 0;
  let votes = 0;
  entries?.forEach((entry) => {
    if (entry.type !== SymbolType.function || entry.nameOffset === 0) return;
    if (!elf.codeAt(entry.address)) return;
    evidence.functionStarts.add(entry.address);
    evidence.hasLocalNames ||= entry.isLocal;
    const name = entries.nameOf(entry);
    const recorded = dump.addressesOf(name);
    checkLimit(LIMITS.allNameBytes, (nameBytes += name.length));
    checkLimit(LIMITS.steps, (steps += recorded.length));
    for (const address of recorded) {
      const bias = address - entry.address;
      if (elf.isFixed ? bias !== 0 : bias < 0 || bias % PAGE_SIZE !== 0) continue;
      // The true bias is among the first, since every symbol votes for it.
      if (evidence.votes.size >= MAX_BIASES && !evidence.votes.has(bias)) continue;
      checkLimit(LIMITS.symbols, ++votes);
      evidence.votes.set(bias, (evidence.votes.get(bias) ?? new Set<number>()).add(entry.address));
      if (entry.isLocal) evidence.localVotes.add(bias);
    }
  });
}

function gatherExported(elf: ElfFile, { exported }: BiasEvidence): void {
  symbolEntriesOf(elf, 'exported')?.forEach(({ type, nameOffset, address }) => {
    if (type === SymbolType.function && nameOffset !== 0 && elf.codeAt(address))
      exported.add(address);
  });
}

/**
 * The symbols that contradict a bias. Either side may come from a stripped copy of the other, so
 * a symbol is missed only where its like is present.
 */
function countDiffering(
  elf: ElfFile,
  dump: DumpSymbols,
  evidence: BiasEvidence,
  bias: number,
): number {
  const { functionStarts, exported, hasLocalNames, localVotes } = evidence;
  const agreeing = evidence.votes.get(bias) as Set<number>;
  const differing = new Set<number>();
  for (const recorded of dump.addresses) {
    const address = recorded - bias;
    if (agreeing.has(address) || !elf.codeAt(address)) continue;
    if (hasLocalNames || functionStarts.has(address)) differing.add(address);
  }
  for (const address of localVotes.has(bias) ? functionStarts : exported) {
    if (!agreeing.has(address)) differing.add(address);
  }
  return differing.size;
}

/**
 * A dump has no load addresses, so each name that it shares with the binary votes for one. The
 * winner holds only if no symbol contradicts it: a rebuild may move just a few functions.
 */
export function placeBinary({ elf, debugElf }: ElfBinary, dump: DumpSymbols): BinaryPlacement {
  const evidence: BiasEvidence = {
    votes: new Map(),
    functionStarts: new Set(),
    exported: new Set(),
    hasLocalNames: false,
    localVotes: new Set(),
  };
  for (const file of debugElf ? [elf, debugElf] : [elf]) {
    inFile(file.source.name, () => gather(file, dump, evidence));
  }
  inFile(elf.source.name, () => gatherExported(elf, evidence));

  let agreeing = 0;
  for (const addresses of evidence.votes.values()) agreeing = Math.max(agreeing, addresses.size);
  // Two copies of one library can be loaded at once, and then they tie.
  const candidates = [...evidence.votes]
    .filter(([, addresses]) => addresses.size === agreeing)
    .slice(0, MAX_COPIES)
    .map(([bias]) => ({ bias, differing: countDiffering(elf, dump, evidence, bias) }));
  return {
    biases: candidates.filter(({ differing }) => differing === 0).map(({ bias }) => bias),
    functionStarts: evidence.functionStarts,
    agreeing,
    differing: agreeing === 0 ? 0 : Math.min(...candidates.map(({ differing }) => differing)),
  };
}
