// The agent's blank.lua does the same on a server. A name may be cut short, even inside an address.

/** Each goes on through the rest of the address, and its port. */
const IPV6_FROM_COLONS = /\[?(?<![a-z\d:])::[a-z\d.:%\]]*/gi;
const IPV6 = /\[?(?<![a-z\d])[a-f\d]{4}:[a-f\d]*:[a-z\d.:%\]]*/gi;
const IPV4 = /(?<![a-z\d])\d+\.\d+\.[\d.:]*/gi;
const HOST_AND_PORT = /(@?)([\w.-]*):(\d\d+)/g;

/** Tarantool allows 255 bytes. A longer name is made up, and would only slow the patterns. */
const LONGEST_NAME = 1024;

function maskHost(_: string, before: string, host: string, port: string): string {
  const isAddress =
    host === 'localhost' || host.includes('.') || before === '@' || port.length >= 4;
  return before + (isAddress ? '*' : `${host}:*`);
}

/** `http/203.0.113.7:40112` becomes `http/*`. In `worker:12`, only the number might be a port. */
export function maskFiberName(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .replace(IPV6_FROM_COLONS, '*')
    .replace(IPV6, '*')
    .replace(IPV4, '*')
    .replace(HOST_AND_PORT, maskHost);
}
