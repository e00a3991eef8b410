import { textStyle, type TextStyle } from '@ljprof/formats';

export function styleOf(stream: NodeJS.WriteStream): TextStyle {
  if (!stream.isTTY) return textStyle(false);
  // hasColors honours NO_COLOR and TERM=dumb.
  return textStyle(stream.hasColors(), stream.columns || Infinity);
}
