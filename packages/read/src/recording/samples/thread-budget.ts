/** Ticks and the clock agree only on average, so some credit is carried over. */
const MOST_CREDIT = 20;
const FIRST_CREDIT = 1;
/** A thread that ran for this share of the time never waited. */
const BUSY = 0.9;

/**
 * The timer counts the CPU of every thread, but each tick is reported in the one that runs Lua. So
 * Lua is charged no more ticks than that thread's own clock pays for.
 */
export class ThreadBudget {
  private credit = FIRST_CREDIT;

  /** The times are those since the last sample, in one unit. Returns how many ticks are Lua's. */
  charge(ticks: number, inLua: boolean, own: number, others: number, wall: number): number {
    const earned = others === 0 ? ticks : (ticks * own) / (own + others);
    // The ticks outside Lua of a thread that never waited are its own work, and use up what they earn.
    if (inLua || own < BUSY * wall) this.credit += earned;
    const charged = inLua ? Math.max(0, Math.min(ticks, Math.round(this.credit))) : 0;
    this.credit = Math.min(this.credit - charged, MOST_CREDIT);
    return charged;
  }
}
