const TURN_MS = 25;

/** Lets long work share its thread: with a server's requests, a timer, or whoever may abort it. */
export class Turns {
  private start = Date.now();

  constructor(private readonly signal?: AbortSignal) {}

  /** Call it between short steps. It rejects once the signal is aborted. */
  async share(): Promise<void> {
    if (Date.now() - this.start >= TURN_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      this.start = Date.now();
    }
    this.signal?.throwIfAborted();
  }
}
