import { BUILTIN_TYPES, OPERATORS, STANDARD_NAMES, TYPE_SUFFIXES } from './itanium-codes';

const MAX_DEPTH = 24;
const MAX_NAME_LENGTH = 16_384;
const ZERO = 0x30;
const UNCOMMON = new Error('not a common name');

/**
 * The name of a C++ function, if its symbol is made of classes, templates, pointers and integers.
 * Most are, and V8 takes longer to compile the full demangler than to read thousands of them here:
 * without this, the benchmark's 500 addresses in 14 MB of DWARF take 240 ms and not 203.
 * The parameters are not read, since a frame does not show them.
 */
export function commonName(symbol: string): string | undefined {
  if (!symbol.startsWith('_Z')) return undefined;
  try {
    return new NameReader(symbol).functionName();
  } catch (error) {
    if (error !== UNCOMMON) throw error;
    return undefined;
  }
}

function uncommon(): never {
  throw UNCOMMON;
}

const isDigit = (character: string): boolean => character >= '0' && character <= '9';

class NameReader {
  private at = '_Z'.length;
  private depth = 0;
  /** What `S_`, `S0_`, `S1_` and so on stand for. */
  private readonly substitutions: string[] = [];

  constructor(private readonly symbol: string) {}

  functionName(): string {
    const name = this.name();
    // Data has no parameters, and nor has a Rust symbol, which is otherwise much like one of C++.
    const next = this.symbol.charAt(this.at);
    return next === '' || next === '.' ? uncommon() : name;
  }

  private name(): string {
    const { symbol, substitutions } = this;
    if (symbol[this.at] === 'Z') return this.localName();
    const isNested = symbol[this.at] === 'N';
    if (isNested) {
      this.at++;
      while ('VKRO'.includes(symbol[this.at])) this.at++;
    }
    let name = '';
    let identifier = '';
    for (;;) {
      const code = symbol[this.at];
      let isNew = true;
      if (code === 'S' && name === '') {
        if (symbol[this.at + 1] === 'a') identifier = 'allocator';
        name = this.substitution();
        isNew = false;
      } else if (code === 'I' && name !== '') {
        this.at++;
        const list = this.typeList();
        name += `${name.endsWith('<') ? ' <' : '<'}${list}${list.endsWith('>') ? ' >' : '>'}`;
      } else {
        const part =
          code === 'C' || code === 'D' ? this.structor(identifier) : (identifier = this.part());
        name = name === '' ? part : `${name}::${part}`;
      }
      if (name.length > MAX_NAME_LENGTH) uncommon();
      const next = symbol[this.at];
      if (isNested ? next === 'E' : code === 'I' || (next !== 'I' && (isNew || name !== 'std'))) {
        if (isNested) this.at++;
        return name;
      }
      if (isNew) substitutions.push(name);
    }
  }

  /** A lambda or a class within a function. */
  private localName(): string {
    if (++this.depth > MAX_DEPTH) uncommon();
    this.at++;
    const enclosing = this.name();
    this.typeList();
    const name = `${enclosing}::${this.name()}`;
    this.depth--;
    // A number follows if the function has several of one name.
    return this.symbol[this.at] === '_' ? uncommon() : name;
  }

  private lambda(): string {
    this.at += 'Ul'.length;
    const parameters = this.parameters();
    const end = this.symbol.indexOf('_', this.at);
    const number = this.symbol.slice(this.at, end);
    if (end < 0 || !/^\d*$/.test(number)) uncommon();
    this.at = end + 1;
    return `{lambda(${parameters})#${number === '' ? 1 : Number(number) + 2}}`;
  }

  /** An identifier, a lambda or an operator. */
  private part(): string {
    const { symbol } = this;
    if (symbol[this.at] === 'L') this.at++;
    if (!isDigit(symbol[this.at])) {
      if (symbol.startsWith('Ul', this.at)) return this.lambda();
      return `operator${OPERATORS.get(symbol.slice(this.at, (this.at += 2))) ?? uncommon()}`;
    }
    const identifier = this.identifier();
    if (symbol[this.at] === 'B') uncommon();
    return identifier.startsWith('_GLOBAL__N') ? '(anonymous namespace)' : identifier;
  }

  private identifier(): string {
    const { symbol } = this;
    let { at } = this;
    let length = 0;
    for (let digit; (digit = symbol.charCodeAt(at) - ZERO) >= 0 && digit <= 9; at++) {
      length = length * 10 + digit;
    }
    if (length === 0 || at + length > symbol.length) uncommon();
    return symbol.slice(at, (this.at = at + length));
  }

  /** A constructor or a destructor. */
  private structor(className: string): string {
    const code = this.symbol.slice(this.at, (this.at += 2));
    if (className === '' || !/^(C[1-4]|D[0-24])$/.test(code)) uncommon();
    return code[0] === 'D' ? `~${className}` : className;
  }

  private substitution(): string {
    const { symbol } = this;
    const code = symbol[this.at + 1];
    this.at += 2;
    if (code === '_') return this.substitutions[0] ?? uncommon();
    if (code >= 'a') return STANDARD_NAMES.get(code) ?? uncommon();
    const end = symbol.indexOf('_', this.at);
    if (end < 0 || end > this.at + 1) uncommon();
    const number = parseInt(symbol.slice(this.at - 1, end), 36);
    this.at = end + 1;
    return this.substitutions[number + 1] ?? uncommon();
  }

  private parameters(): string {
    const list = this.typeList();
    return list === 'void' ? '' : list;
  }

  /** Up to the `E` that ends it. */
  private typeList(): string {
    let list = '';
    while (this.symbol[this.at] !== 'E') {
      const argument = this.type();
      list = list === '' ? argument : `${list}, ${argument}`;
      if (list.length > MAX_NAME_LENGTH) uncommon();
    }
    this.at++;
    return list;
  }

  /** Or any other template argument. */
  private type(): string {
    const { symbol } = this;
    const start = this.at;
    const code = symbol[start];
    let type = BUILTIN_TYPES.get(code);
    if (type !== undefined) {
      this.at++;
      return type;
    }
    if (code === 'L') return this.literal();
    if (++this.depth > MAX_DEPTH) uncommon();
    const suffix = TYPE_SUFFIXES.get(code);
    if (suffix !== undefined) {
      this.at++;
      type = this.type();
      // A pointer to a function is written inside out.
      type = type.endsWith(')') ? uncommon() : type + suffix;
    } else if (code === 'J') {
      this.at++;
      type = this.typeList();
    } else if (code === 'F') {
      this.at++;
      type = `${this.type()} (${this.parameters()})`;
    } else {
      type =
        code === 'N' || code === 'Z' || code === 'S' || isDigit(code) ? this.name() : uncommon();
    }
    this.depth--;
    const isRepeat = code === 'S' && symbol[start + 1] !== 't' && symbol[this.at - 1] !== 'E';
    if (code !== 'J' && !isRepeat) this.substitutions.push(type);
    return type;
  }

  private literal(): string {
    const { symbol } = this;
    this.at++;
    const code = symbol[this.at];
    if (code === 'L' || 'fde'.includes(code)) uncommon();
    const type = this.type();
    const end = symbol.indexOf('E', this.at);
    const digits = symbol.slice(this.at, end);
    if (end < 0 || !/^n?\d+$/.test(digits)) uncommon();
    this.at = end + 1;
    const value = digits.replace('n', '-');
    if (code === 'b') return value === '0' ? 'false' : 'true';
    return code === 'i' ? value : `(${type})${value}`;
  }
}
