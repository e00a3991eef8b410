// The messages that the page shares with the commands, as a page should say them.
import { html } from './dom';

/** The options for reading a profile, which a page has no control for. */
const READING_OPTION = /--(?:binary|interval|metric|strip-prefix)\b/;

/** Backticks become code. Advice names the page's own switch, or else says that it needs the command. */
export function prose(message: string): (HTMLElement | string)[] {
  const text = message
    .replace(/(?:see )?--absolute( compares amounts)?/, 'switch to Amounts')
    .replace(', or for CPU time the --interval', '');
  const advice = READING_OPTION.test(text)
    ? `${text.replace(/\.$/, '')} (an option of \`ljprof flamegraph\` and \`ljprof diff\`, not of this page).`
    : text;
  return advice.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html('code', {}, part) : part));
}
