/** An empty piece of output. Yielded between long steps, it lets other work have the thread. */
export const PAUSE = '';

/** Long work that can be paused wherever it yields. */
export type Steps<Result> = Generator<typeof PAUSE, Result>;

export function finished<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
