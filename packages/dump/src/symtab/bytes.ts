/** Whether two ranges of one length hold the same bytes. Compares four at a time. */
export function sameBytes(
  a: DataView,
  aStart: number,
  b: DataView,
  bStart: number,
  length: number,
): boolean {
  if (length < 4) {
    for (let at = 0; at < length; at++) {
      if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
    }
    return true;
  }
  const lastWord = length - 4;
  for (let at = 0; at < lastWord; at += 4) {
    if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  }
  return a.getInt32(aStart + lastWord, true) === b.getInt32(bStart + lastWord, true);
}

/** Unlike `set` on a `subarray`, it makes no object, which for a short range is most of the cost. */
export function copyBytes(
  from: DataView,
  fromStart: number,
  to: DataView,
  toStart: number,
  length: number,
): void {
  if (length < 4) {
    for (let at = 0; at < length; at++) to.setUint8(toStart + at, from.getUint8(fromStart + at));
    return;
  }
  const lastWord = length - 4;
  for (let at = 0; at < lastWord; at += 4)
    to.setInt32(toStart + at, from.getInt32(fromStart + at, true), true);
  to.setInt32(toStart + lastWord, from.getInt32(fromStart + lastWord, true), true);
}
