// The layout of a zstd frame, by RFC 8878. fzstd decodes frames, but trusts what their headers ask for.

export const FRAME_MAGIC = 0xfd2fb528;
export const BLOCK_HEADER_SIZE = 3;
export const CHECKSUM_SIZE = 4;

const RUN_LENGTH_BLOCK = 1;

export interface FrameHeader {
  /** A frame need not say how much it holds. */
  readonly contentSize?: number;
  readonly windowSize: number;
  readonly hasChecksum: boolean;
}

const isSingleSegment = (flags: number): boolean => (flags & 0x20) !== 0;
const contentSizeBytes = (flags: number): number =>
  [Number(isSingleSegment(flags)), 2, 4, 8][flags >> 6];

/** The bytes of a header that follow its flags, which follow the magic. */
export function fieldBytes(flags: number): number {
  return Number(!isSingleSegment(flags)) + [0, 1, 2, 4][flags & 3] + contentSizeBytes(flags);
}

export function frameHeader(flags: number, fields: Uint8Array): FrameHeader {
  const sizeBytes = contentSizeBytes(flags);
  const stated = fields
    .subarray(fields.length - sizeBytes)
    .reduceRight((size, byte) => size * 256 + byte, 0);
  const contentSize = sizeBytes === 2 ? stated + 256 : stated;
  return {
    contentSize: sizeBytes > 0 ? contentSize : undefined,
    windowSize: isSingleSegment(flags) ? contentSize : 2 ** (10 + (fields[0] >> 3)),
    hasChecksum: (flags & 0x04) !== 0,
  };
}

/** `bytes` is what follows the block's header in the frame. */
export function blockHeader(frame: Buffer, at: number): { isLast: boolean; bytes: number } {
  const bits = frame.readUIntLE(at, BLOCK_HEADER_SIZE);
  return {
    isLast: (bits & 1) === 1,
    bytes: ((bits >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : bits >> 3,
  };
}
