import { floorIndex, withRoom } from '@ljprof/base';
import type { Cursor } from '../bytes/cursor';
import { checkLimit, damaged, LIMITS } from '../bytes/limits';
import { RangeIndex } from '../bytes/range-index';
import { checkEncoding, takeContribution } from './forms';
import { LineFiles } from './line-files';
import type { RangeVisitor } from './ranges';
import type { DwarfUnit } from './unit';

export interface SourceLine {
  readonly file?: string;
  readonly line?: number;
}

/** The constants of a line program. */
interface Program {
  readonly instructionSize: number;
  readonly lineBase: number;
  readonly lineRange: number;
  readonly firstSpecial: number;
  /** For each standard opcode, from 1. */
  readonly operandCounts: Uint8Array;
}

/** The registers of a line program that are needed. */
interface LineRegisters {
  address: number;
  file: number;
  line: number;
}

const enum Opcode {
  extended = 0,
  copy = 1,
  advancePc = 2,
  advanceLine = 3,
  setFile = 4,
  constAddPc = 8,
  fixedAdvancePc = 9,
}
const enum Extended {
  endSequence = 1,
  setAddress = 2,
  defineFile = 3,
}

const BYTES_FOR_A_ROW = 6;
const MOST_ROWS_AT_FIRST = 65_536;

function readProgram(header: Cursor, version: number): Program {
  const instructionSize = header.u8();
  // Operations in an instruction, which is 1 on all but VLIW machines, and the default of is_stmt.
  header.skip(version >= 4 ? 2 : 1);
  const lineBase = header.i8();
  const lineRange = header.u8();
  const firstSpecial = header.u8();
  if (lineRange === 0 || firstSpecial === 0) throw damaged("a line table's header is damaged");
  const operandCounts = header.bytes(firstSpecial - 1);
  return { instructionSize, lineBase, lineRange, firstSpecial, operandCounts };
}

/** The file and line of each address of a unit. */
export class LineTable {
  readonly files: LineFiles;
  private rowCount = 0;
  private addresses: Float64Array;
  private fileIndices: Int32Array;
  private lines: Int32Array;
  /** Sequence `n`, a run of rising addresses, has the rows from `bounds[n]` up to `bounds[n + 1]`. */
  private readonly bounds = [0];
  private readonly sequences = new RangeIndex();

  constructor(
    private readonly unit: DwarfUnit,
    offset: number,
  ) {
    const { body, offsetSize } = takeContribution(unit.sections.cursor('line', offset));
    unit.sections.countSteps(body.remaining / 8);
    const version = body.u16();
    const encoding = checkEncoding({ version, addressSize: unit.encoding.addressSize, offsetSize });
    if (version >= 5) body.skip(2); // The sizes of an address and of a segment selector.
    const header = body.take(body.uint(offsetSize));
    const program = readProgram(header, version);
    this.files = new LineFiles(unit, header, encoding);
    const likelyRows = Math.min(Math.ceil(body.remaining / BYTES_FOR_A_ROW), MOST_ROWS_AT_FIRST);
    this.addresses = new Float64Array(likelyRows);
    this.fileIndices = new Int32Array(likelyRows);
    this.lines = new Int32Array(likelyRows);
    this.run(body, program);
  }

  find(address: number): SourceLine | undefined {
    const sequence = this.sequences.find(address);
    if (sequence === undefined) return undefined;
    const row = floorIndex(
      this.addresses,
      address,
      this.bounds[sequence],
      this.bounds[sequence + 1],
    );
    return { file: this.files.pathOf(this.fileIndices[row]), line: this.lines[row] || undefined };
  }

  forEachRange(visit: RangeVisitor): void {
    for (let next = 1; next < this.bounds.length; next++) {
      visit(this.addresses[this.bounds[next - 1]], this.addresses[this.bounds[next] - 1]);
    }
  }

  private run(cursor: Cursor, program: Program): void {
    const state = { address: 0, file: 1, line: 1 };
    while (cursor.remaining > 0) this.step(cursor, program, state);
  }

  private step(cursor: Cursor, program: Program, state: LineRegisters): void {
    const { instructionSize, lineBase, lineRange, firstSpecial, operandCounts } = program;
    const opcode = cursor.u8();
    if (opcode >= firstSpecial) {
      state.address += (((opcode - firstSpecial) / lineRange) | 0) * instructionSize;
      state.line += lineBase + ((opcode - firstSpecial) % lineRange);
      this.addRow(state.address, state.file, state.line);
    } else if (opcode === Opcode.copy) this.addRow(state.address, state.file, state.line);
    else if (opcode === Opcode.constAddPc)
      state.address += (((255 - firstSpecial) / lineRange) | 0) * instructionSize;
    else if (opcode === Opcode.advanceLine) state.line += cursor.sleb();
    else if (opcode === Opcode.setFile) state.file = cursor.uleb();
    else if (opcode === Opcode.advancePc) state.address += cursor.uleb() * instructionSize;
    else if (opcode === Opcode.fixedAdvancePc) state.address += cursor.u16();
    else if (opcode !== Opcode.extended) {
      for (let left = operandCounts[opcode - 1]; left > 0; left--) cursor.uleb();
    } else {
      const operands = cursor.take(cursor.uleb());
      // Zeros pad a table to its alignment.
      if (operands.remaining === 0) return cursor.skip(cursor.remaining);
      const extended = operands.u8();
      if (extended === Extended.endSequence) this.endSequence(state);
      if (extended === Extended.setAddress)
        state.address = operands.address(this.unit.encoding.addressSize);
      if (extended === Extended.defineFile) this.files.define(operands);
    }
  }

  /** Of several rows for one address, the last counts. */
  private addRow(address: number, file: number, line: number): void {
    let row = this.rowCount - 1;
    if (row < this.bounds[this.bounds.length - 1] || this.addresses[row] !== address) {
      row = this.rowCount++;
      if (row === this.addresses.length) this.grow();
    }
    this.addresses[row] = address;
    this.fileIndices[row] = file;
    this.lines[row] = line;
  }

  private grow(): void {
    checkLimit(LIMITS.rows, this.rowCount);
    this.addresses = withRoom(this.addresses, this.rowCount);
    this.fileIndices = withRoom(this.fileIndices, this.rowCount);
    this.lines = withRoom(this.lines, this.rowCount);
  }

  private endSequence(state: LineRegisters): void {
    const end = state.address;
    state.address = 0;
    state.file = state.line = 1;
    this.addRow(end, 0, 0);
    const sequence = this.bounds.length - 1;
    const start = this.addresses[this.bounds[sequence]];
    if (start < end && this.unit.sections.isCode(start)) {
      this.sequences.add(start, end, sequence);
      this.bounds.push(this.rowCount);
    } else {
      this.rowCount = this.bounds[sequence];
    }
  }
}
