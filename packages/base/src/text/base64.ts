/** Node has it, and a browser has not. */
const { Buffer } = globalThis as {
  Buffer?: { from(text: string, encoding: 'base64'): Uint8Array<ArrayBuffer> };
};

/** For WebAssembly that is kept as text. Node 20's `atob` would add 3 ms to every command. */
export function bytesOfBase64(base64: string): Uint8Array<ArrayBuffer> {
  if (Buffer) return Buffer.from(base64, 'base64');
  // A loop is ten times as fast here as `Uint8Array.from`.
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
