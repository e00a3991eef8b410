import type { Warning } from '@ljprof/base';
import { type Frame, type Profile, reachedFrames } from '@ljprof/profile';
import type { ElfBinary, NativeFrame } from './binary';
import { type DumpSymbol, DumpSymbols } from './dump-symbols';
import { withCallees } from './inlined-calls';
import { placeBinary, type BinaryPlacement } from './load-address';

/** A frame that no binary has named yet. */
interface PendingFrame {
  readonly index: number;
  /** The address to look up, in the recorded process. */
  readonly address: number;
}

function mismatchReason({ agreeing, differing }: BinaryPlacement, dump: DumpSymbols): string {
  if (dump.addresses.length === 0) return 'the dump has no C symbols to find its load address by';
  if (agreeing === 0) {
    return 'none of its symbols is in the dump, so it is another build, or the process had not loaded it';
  }
  const counts = `${differing} of ${agreeing + differing} symbols differ from the dump's`;
  return `${counts}, so it is another build${differing > agreeing ? ', or the process had not loaded it' : ''}`;
}

/** Names a profile's native frames from binaries, which it is shown one at a time and does not keep. */
export class NativeNamer {
  private readonly dump: DumpSymbols;
  private readonly frames: Frame[];
  /** For a frame, the calls that were inlined into it, outermost first. */
  private readonly inlined = new Map<number, number[]>();
  private readonly warnings: Warning[] = [];
  /** In address order, so that the addresses of a unit come together. */
  private pending: PendingFrame[] = [];

  constructor(
    private readonly profile: Profile,
    symbols: Iterable<DumpSymbol>,
  ) {
    this.dump = new DumpSymbols(symbols);
    this.frames = [...profile.frames];
    for (const index of reachedFrames(profile)) {
      const { kind, address, isReturnAddress } = profile.frames[index];
      if (kind !== 'native' || address === undefined) continue;
      this.pending.push({ index, address: Number(address) - (isReturnAddress ? 1 : 0) });
    }
    this.pending.sort((a, b) => a.address - b.address);
  }

  /** `label` is the file's name without its folder. */
  use(binary: ElfBinary, label: string): void {
    const placement = placeBinary(binary, this.dump);
    if (placement.biases.length === 0) {
      const { name: source } = binary.elf.source;
      const reason = mismatchReason(placement, this.dump);
      const message = `${reason}; the dump's names are kept`;
      this.warnings.push({ code: 'binary-mismatch', source, message });
      return;
    }
    for (const bias of placement.biases) {
      let last: { address: number; found: NativeFrame[] } | undefined;
      this.pending = this.pending.filter(({ index, address }) => {
        if (!binary.elf.codeAt(address - bias)) return true;
        if (last?.address !== address) last = { address, found: binary.framesAt(address - bias) };
        if (last.found.at(-1)?.function) {
          this.name(index, last.found, label);
        } else if (this.isMisnamed(address, bias, binary, placement)) {
          const { address: recorded, isReturnAddress } = this.frames[index];
          this.frames[index] = {
            kind: 'native',
            name: `[${label}]`,
            module: label,
            address: recorded,
            isReturnAddress,
          };
        } else {
          this.frames[index] = { ...this.frames[index], module: label };
        }
        return false;
      });
    }
    this.warnings.push(...binary.warnings);
  }

  finish(): Profile {
    const { profile, frames, inlined } = this;
    const warnings = [...profile.warnings, ...this.warnings];
    return withCallees({ ...profile, frames, warnings }, inlined);
  }

  /**
   * For an address that the binary has no name for. The dump's name is wrong if it is of a function
   * that the binary knows to end earlier, or of no code of this binary. Any other is a local name
   * that this copy was stripped of.
   */
  private isMisnamed(
    address: number,
    bias: number,
    binary: ElfBinary,
    { functionStarts }: BinaryPlacement,
  ): boolean {
    if (binary.isDamaged) return false;
    const start = (this.dump.nearest(address) ?? bias) - bias;
    return (
      functionStarts.has(start) || binary.elf.codeAt(start) !== binary.elf.codeAt(address - bias)
    );
  }

  private name(index: number, innermostFirst: readonly NativeFrame[], module: string): void {
    const { address, isReturnAddress } = this.frames[index];
    const [outermost, ...calls] = innermostFirst
      .toReversed()
      .map(({ function: name = '', ...place }): Frame => ({
        kind: 'native',
        name,
        ...place,
        module,
        address,
        isReturnAddress,
      }));
    this.frames[index] = outermost;
    // Any other address stands for a whole function, and not for what its first instruction does.
    if (!isReturnAddress || calls.length === 0) return;
    this.inlined.set(
      index,
      calls.map((call) => this.frames.push({ ...call, inlined: true }) - 1),
    );
  }
}
