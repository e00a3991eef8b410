const LONGEST_BUSY_MS = 25;

/** Lets long work share its thread: with a server's requests, a timer, or whoever may abort it. */
export class ThreadSharer {
  private start = Date.now();

  constructor(private readonly signal?: AbortSignal) {}

  /** Call it between short steps. It rejects once the signal is aborted. */
  async pauseIfDue(): Promise<void> {
    if (Date.now() - this.start >= LONGEST_BUSY_MS) {
      await new Promise((resolve) => setTimeout(resolve));
      this.start = Date.now();
    }
    this.signal?.throwIfAborted();
  }
}
