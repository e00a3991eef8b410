// An address travels as two signed 32-bit halves, which need no allocation and lose no bit.

export function addressOf(low: number, high: number): bigint {
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** `0x7f2b2af59280`. */
export function hexAddress(low: number, high: number): string {
  const lowDigits = (low >>> 0).toString(16);
  return high === 0
    ? `0x${lowDigits}`
    : `0x${(high >>> 0).toString(16)}${lowDigits.padStart(8, '0')}`;
}
