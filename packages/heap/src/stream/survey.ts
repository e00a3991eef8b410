import { Numbering, printableBytes } from '@ljprof/base';
import { IdIndex } from './id-index';
import { Definition, Dialect, Operation, type RecordSink } from './records';
import type { Successors } from './successors';

export interface FunctionDefinition {
  /** What its source calls it, or `''`. */
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly upvalues: readonly string[];
}

export interface VariableDefinition {
  /** `''` stands for the values of a frame that have no name. */
  readonly name: string;
  /** The id of its function's prototype. */
  readonly prototype: number;
  /** Where the frame stands. */
  readonly line: number;
}

/** The first pass over a stream, made as it arrives: which objects it has, and all that it says in words. */
export class Survey implements RecordSink {
  readonly dialect = new Dialect();
  readonly ids = new IdIndex();
  /** The ids at which a string was born after the object there had been read and freed. Both count. */
  readonly lateStrings = new IdIndex();
  references = 0;
  definitions = 0;
  readonly facts = new Map<string, number | string>();
  readonly names = new Numbering<string>();
  /** The number in `names` of the string with each id. */
  readonly nameOfId = new Map<number, number>();
  /** The names that stand in the program's own files, and not only in Tarantool's. */
  readonly ownNames = new Set<string>();
  /** By the id of the prototype. */
  readonly functions = new Map<number, FunctionDefinition>();
  readonly variables = new Map<number, VariableDefinition>();
  readonly cTypes = new Map<number, string>();
  /** The agent's own objects, which have no record. */
  readonly leftOut = new Set<number>();
  private readonly strings = new IdIndex();
  private readonly chunks = new Map<number, string>();

  object(id: number): void {
    this.ids.add(id);
  }

  string(id: number): void {
    if (this.ids.has(id) && !this.strings.has(id)) return this.lateStrings.add(id);
    this.ids.add(id);
    this.strings.add(id);
  }

  reference(operation: number, id: number): void {
    this.references++;
    if (operation === Operation.Tuple) this.ids.add(id);
  }

  /** A kind that it does not know is ignored. */
  definition(kind: number, bytes: Uint8Array, numbers: number[], successors: Successors): void {
    const [first, second, third] = numbers;
    this.definitions++;
    const text = printableBytes(bytes);
    const [word, ...rest] = text.split(' ');
    if (kind === Definition.Name && second === 1) this.ownNames.add(text);
    if (kind === Definition.Fact && word === 'leftOut') this.leftOut.add(successors.of(first));
    else if (kind === Definition.Fact)
      this.facts.set(word, rest.length > 0 ? rest.join(' ') : first);
    else if (kind === Definition.Name) this.nameOfId.set(successors.of(first), this.names.of(text));
    else if (kind === Definition.Chunk) this.chunks.set(first, text.replace(/^[@=]/, ''));
    else if (kind === Definition.CType) this.cTypes.set(first, text);
    else if (kind === Definition.Variable)
      this.variables.set(first, { name: text, prototype: successors.of(second), line: third });
    else if (kind === Definition.Function) {
      const file = this.chunks.get(second) ?? '?';
      this.functions.set(successors.of(first), { name: word, file, line: third, upvalues: rest });
    }
  }
}
