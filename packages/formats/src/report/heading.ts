import { isComplete, type Metric, type Profile } from '@ljprof/profile';
import { listNotices, nameOf, type Notice } from '@ljprof/views';
import { paragraph, type TextStyle } from '../text/style';

/** A command has printed the warnings already, on standard error. A flag is never broken in two. */
export function noticeLines(notices: readonly Notice[], style: TextStyle): string {
  return notices
    .filter(({ kind }) => kind !== 'loss' && kind !== 'warning')
    .map(({ kind, text }) =>
      kind === 'filter' || kind === 'prefixes'
        ? `${style.yellow(text)}\n`
        : paragraph(text, style, style.yellow),
    )
    .join('');
}

/** A report is passed on without its command line, so its first line tells what was left out. */
export function reportHeading(
  profile: Profile,
  what: string,
  style: TextStyle,
  metric?: Metric,
): string {
  const notices = listNotices(profile, { metric });
  const filters = notices.filter(({ kind }) => kind === 'filter');
  const others = notices.filter(({ kind }) => kind !== 'filter');
  const loss = isComplete(profile) ? '' : style.yellow(' (cut short or damaged)');
  const heading = `${style.bold(nameOf(profile))}: ${what}${loss}\n`;
  return noticeLines(filters, style) + heading + noticeLines(others, style);
}

export function section(title: string, body: string, style: TextStyle): string {
  return `\n${style.bold(title)}\n${body}`;
}
