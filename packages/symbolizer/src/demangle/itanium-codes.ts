// The codes of the Itanium C++ ABI, section 5.1, that common names use.

type Codes = ReadonlyMap<string, string>;

const codes = (table: Record<string, string>): Codes => new Map(Object.entries(table));

// prettier-ignore
export const BUILTIN_TYPES = codes({
  v: 'void', w: 'wchar_t', b: 'bool', c: 'char', a: 'signed char', h: 'unsigned char',
  s: 'short', t: 'unsigned short', i: 'int', j: 'unsigned int', l: 'long', m: 'unsigned long',
  x: 'long long', y: 'unsigned long long', f: 'float', d: 'double', e: 'long double',
});

/** Each comes before a type in a symbol, and after it in a name. */
export const TYPE_SUFFIXES = codes({ P: '*', R: '&', O: '&&', K: ' const' });

/** By the letter after `S`. */
// prettier-ignore
export const STANDARD_NAMES = codes({
  t: 'std', a: 'std::allocator', b: 'std::basic_string', s: 'std::string', o: 'std::ostream',
});

// prettier-ignore
export const OPERATORS = codes({
  nw: ' new', na: ' new[]', dl: ' delete', da: ' delete[]', cl: '()', ix: '[]', pt: '->',
  ps: '+', ng: '-', ad: '&', de: '*', co: '~', nt: '!', pp: '++', mm: '--', aa: '&&', oo: '||',
  pl: '+', mi: '-', ml: '*', dv: '/', rm: '%', an: '&', or: '|', eo: '^', ls: '<<', rs: '>>',
  aS: '=', pL: '+=', mI: '-=', mL: '*=', dV: '/=', rM: '%=', aN: '&=', oR: '|=', eO: '^=',
  lS: '<<=', rS: '>>=', eq: '==', ne: '!=', lt: '<', gt: '>', le: '<=', ge: '>=',
});
