import type { Profile } from '../../model/profile';

/** A few repeats are only names that share an address, in a library loaded while recording. */
const FLOOD_SYMBOLS = 2000;

export function hasSymbolFlood(profile: Profile): boolean {
  return profile.dumps.some(
    (dump) => dump.kind === 'memprof' && dump.repeatedSymbols >= FLOOD_SYMBOLS,
  );
}
