const THUNK_START = /^\{virtual override thunk\((?:\{[^{}]*\}, )+/;
const QUALIFIERS = /^(?: (?:const|volatile|restrict|&&?))*$/;
/** The parameters of a function that holds a lambda or a local class. */
const ENCLOSING_PARAMETERS = /(?<=[\w>)])\((?:[^()]|\([^()]*\))*\)(?: const)?(?=::)/g;

function upTo(text: string, mark: string): string {
  const at = text.indexOf(mark);
  return at < 0 ? text : text.slice(0, at);
}

/** The index of the `(` that the `)` at `close` closes, or -1. */
function openingOf(text: string, close: number): number {
  let open = text.lastIndexOf('(', close);
  for (let inner = text.lastIndexOf(')', close - 1); open > 0 && inner > open;) {
    open = text.lastIndexOf('(', open - 1);
    inner = text.lastIndexOf(')', inner - 1);
  }
  return open;
}

function withoutParameters(signature: string): string {
  const close = signature.lastIndexOf(')');
  const open =
    close > 0 && QUALIFIERS.test(signature.slice(close + 1)) ? openingOf(signature, close) : -1;
  const name = open > 0 ? signature.slice(0, open) : signature;
  return name.includes(')') ? name.replace(ENCLOSING_PARAMETERS, '') : name;
}

/**
 * A demangled signature as a frame's name: no parameters, qualifiers or `[clone .cold]`. Template
 * arguments and a lambda's label stay.
 */
export function functionName(demangled: string): string {
  const signature = upTo(demangled, ' [clone ');
  const thunk = THUNK_START.exec(signature);
  return thunk
    ? `${withoutParameters(signature.slice(thunk[0].length, -')}'.length))} [thunk]`
    : withoutParameters(signature);
}
