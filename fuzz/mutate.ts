const TELLING_BYTES = [0, 1, 2, 3, 9, 10, 12, 0x3b, 0x7f, 0x80, 0x81, 0xfe, 0xff];

type Random = (limit: number) => number;

/** One to four edits of a valid input, of the kinds that damage makes and that lengths fear. */
export function mutate(seeds: readonly Uint8Array[], random: Random): Uint8Array {
  let bytes = Buffer.from(seeds[random(seeds.length)]);
  for (let edits = 1 + random(4); edits > 0 && bytes.length > 0; edits--) {
    const at = random(bytes.length);
    const end = Math.min(bytes.length, at + 1 + random(random(4) === 0 ? 256 : 12));
    const insert = (piece: Uint8Array) =>
      Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(at)]);
    const other = seeds[random(seeds.length)];
    const from = random(2) * random(other.length);
    const edit = random(16);
    if (edit < 4) bytes[at] ^= 1 << random(8);
    else if (edit < 7) bytes[at] = TELLING_BYTES[random(TELLING_BYTES.length)];
    else if (edit < 9) bytes[at] = random(256);
    else if (edit < 11) bytes.fill(TELLING_BYTES[random(TELLING_BYTES.length)], at, end);
    else if (edit === 11) bytes.copy(bytes, random(bytes.length), at, end);
    else if (edit === 12) bytes = bytes.subarray(0, at);
    else if (edit === 13) bytes = Buffer.concat([bytes.subarray(0, at), bytes.subarray(end)]);
    else if (edit === 14)
      bytes = insert(Buffer.alloc((end - at) * (1 + random(40)), bytes.subarray(at, end)));
    else bytes = insert(other.subarray(from, from + random(other.length)));
  }
  return bytes;
}
