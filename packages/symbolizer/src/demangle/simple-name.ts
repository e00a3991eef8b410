/**
 * The name in a C++ symbol that has only identifiers, and numbers or classes as template arguments.
 * Any other symbol gives undefined. The parameters are not read, since a frame does not show them.
 *
 * Most of Tarantool's profiles have only such symbols. They then need no WebAssembly demangler, whose
 * start takes 13 ms, and 30 ms more on the thread that optimizes it.
 */
export function simpleName(symbol: string): string | undefined {
  let rest = symbol;
  let isSimple = true;

  function take(pattern: RegExp): string {
    const found = pattern.exec(rest)?.[0] ?? '';
    rest = rest.slice(found.length);
    return found;
  }

  function expect(pattern: RegExp): string {
    const found = take(pattern);
    isSimple &&= found !== '';
    return found;
  }

  function identifier(): string {
    const length = Number(expect(/^[1-9]\d*/));
    const text = rest.slice(0, length);
    rest = rest.slice(length);
    return text === '_GLOBAL__N_1' ? '(anonymous namespace)' : text;
  }

  /** `Lb1E`, `Li12E`, `L10field_type1E` for an enum's value, or `10SmallAlloc`. */
  function templateArgument(): string {
    if (take(/^Lb/)) return String(expect(/^[01]E/) === '1E');
    if (!take(/^L/)) return identifier();
    const cast = take(/^i/) ? '' : `(${identifier()})`;
    return cast + expect(/^\d+E/).slice(0, -1);
  }

  function listOf(item: () => string): string[] {
    const items: string[] = [];
    while (isSimple && !take(/^E/)) items.push(item());
    return items;
  }

  function part(): string {
    take(/^L/);
    const name = identifier();
    if (!take(/^I/)) return name;
    const pack = (): string => listOf(templateArgument).join(', ');
    return `${name}<${listOf(() => (take(/^J/) ? pack() : templateArgument())).join(', ')}>`;
  }

  expect(/^_Z/);
  const name = take(/^NK?/) ? listOf(part).join('::') : part();
  // Rust's symbols have no parameters, and `B` starts a tag that template arguments may follow.
  return isSimple && name && /^[^B.]/.test(rest) ? name : undefined;
}
