import { textStyle, type TextStyle } from '@ljprof/formats';

let hasListener = false;

/** Node makes the stream when it is first used, which takes some milliseconds. Its failure is no reason to stop. */
export function standardError(): NodeJS.WriteStream {
  if (!hasListener) process.stderr.on('error', () => undefined);
  hasListener = true;
  return process.stderr;
}

export function styleOf(stream: NodeJS.WriteStream): TextStyle {
  if (!stream.isTTY) return textStyle(false);
  // hasColors honours NO_COLOR and TERM=dumb.
  return textStyle(stream.hasColors(), stream.columns || Infinity);
}
