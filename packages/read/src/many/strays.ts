// Notes, logs and scripts often lie beside dumps, and nothing is lost with them. Content alone does not
// tell them from a dump that a crash left empty, zeroed, or with an error in its place, so the name must agree.
import type { ErrorCode } from '@ljprof/base';

const STRAY_NAME =
  /(?:^|[/\\])(?:readme|licen[cs]e|notes|makefile|\w+sums)$|\.(?:md|rst|txt|log|json|ya?ml|toml|ini|csv|lua|sh|py|html|svg|png|jpe?g|pdf|db|md5|sha256)$/i;

/** Prose such as `Build 1234` has the form of folded text. */
export function isProse(name: string): boolean {
  return /(?:^|[/\\])readme(?:\.txt)?$|\.md$/i.test(name);
}

const endingOf = (name: string): string | undefined => /\.[^./\\]+$/.exec(name)?.[0];

/** Whether an input that could not be read was never meant as a dump. One that is named like the others was. */
export function strayTest(
  namesRead: readonly string[],
): (name: string, code: ErrorCode) => boolean {
  const endings = new Set(namesRead.flatMap((name) => endingOf(name) ?? []));
  return (name, code) =>
    (code === 'not-a-dump' || code === 'empty') &&
    STRAY_NAME.test(name) &&
    !endings.has(endingOf(name) ?? '');
}
