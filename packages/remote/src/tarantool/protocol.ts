/** A way to run Lua in a server. One call must end before the next begins. */
export interface Protocol {
  /** How much data to ask for at once, so that no reply holds the server's thread for long. */
  readonly pieceSize: number;
  /** Runs one line of our own code, which gets `texts` as data, and returns two strings. */
  evaluate(code: string, ...texts: string[]): Promise<[Uint8Array, Uint8Array]>;
}
