/** Long work that can be paused wherever it yields. */
export type Steps<Result> = Generator<void, Result>;

export function finished<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
