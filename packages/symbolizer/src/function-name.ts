const OPERATOR = /operator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)/y;
const QUALIFIERS = /(?: (?:const|volatile|restrict|&&?|\[clone [^\]]*\]))*/y;
const THUNK = /^\{virtual override thunk\((?:\{[^}]*\}, )+(.*)\)\}(?: \[clone [^\]]*\])*$/;
const ANONYMOUS = '(anonymous namespace)';

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

/** The index after the `)` that closes the `(` at `start`. */
function afterParentheses(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if (text[at] === '(') depth++;
    else if (text[at] === ')' && --depth === 0) return at + 1;
  }
  return text.length;
}

function withoutParameters(signature: string): string {
  let name = '';
  let depth = 0;
  for (let at = 0; at < signature.length;) {
    const character = signature[at];
    let piece = character;
    if (character === 'o' && !/\w/.test(signature[at - 1] ?? '')) {
      piece = matchAt(OPERATOR, signature, at) || character;
    } else if (character === '(') {
      piece = signature.slice(at, afterParentheses(signature, at));
      if (depth === 0 && piece !== ANONYMOUS) {
        at += piece.length;
        at += matchAt(QUALIFIERS, signature, at).length;
        continue;
      }
    } else if (character === '<' || character === '{') {
      depth++;
    } else if (character === '}' || (character === '>' && signature[at - 1] !== '-')) {
      depth--;
    }
    name += piece;
    at += piece.length;
  }
  return name;
}

/**
 * A demangled signature as a frame's name: no parameters, qualifiers or `[clone .cold]`, for the
 * function or for those that enclose it. Template arguments and a lambda's label stay.
 */
export function functionName(signature: string): string {
  const thunk = THUNK.exec(signature);
  return thunk ? `${withoutParameters(thunk[1])} [thunk]` : withoutParameters(signature);
}
