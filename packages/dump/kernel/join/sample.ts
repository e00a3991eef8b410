import { BUILTIN_FRAME, C_FRAME, DecodedSample, NO_SLOT, StackFrame } from '../shared/samples';
import { Answers } from './answers';
import { BuiltinTrait, Role } from './roles';

let outermostLua: usize = 0;
let outermostHost: usize = 0;

/** The sample that is being joined. Its frames count from the outermost. */
export class Sample {
  static luaDepth: i32 = 0;
  static hostDepth: i32 = 0;

  static load(sample: DecodedSample): void {
    Sample.luaDepth = sample.luaDepth;
    Sample.hostDepth = sample.hostDepth;
    outermostLua = changetype<usize>(sample.frame(sample.luaDepth - 1));
    outermostHost = sample.end - offsetof<StackFrame>();
    for (let index = 0; index < Sample.hostDepth; index++)
      Sample.host(index).mark = <u16>Answers.role(Sample.host(index).id);
    for (let index = 0; index < Sample.luaDepth; index++)
      if (Sample.kind(index) === C_FRAME) Answers.lookUp(Sample.lua(index));
  }

  @inline static lua(index: i32): StackFrame {
    assert(<u32>index < <u32>Sample.luaDepth);
    return changetype<StackFrame>(outermostLua - index * offsetof<StackFrame>());
  }

  @inline static host(index: i32): StackFrame {
    assert(<u32>index < <u32>Sample.hostDepth);
    return changetype<StackFrame>(outermostHost - index * offsetof<StackFrame>());
  }

  @inline static kind(luaIndex: i32): u32 {
    return Sample.lua(luaIndex).kind;
  }

  @inline static role(hostIndex: i32): i32 {
    return Sample.host(hostIndex).mark;
  }

  static get isRooted(): bool {
    return Sample.hostDepth > 0 && Sample.role(0) === Role.Root;
  }

  static isBuiltinWith(index: i32, trait: BuiltinTrait): bool {
    if (Sample.kind(index) !== BUILTIN_FRAME) return false;
    return (Answers.traits(Sample.lua(index).id) & trait) !== 0;
  }

  /** Whether the host frame at an index is the C function or builtin of a Lua frame. */
  static isSameFunction(luaIndex: i32, hostIndex: i32): bool {
    if (hostIndex >= Sample.hostDepth) return false;
    const id = Sample.lua(luaIndex).id;
    if (Sample.kind(luaIndex) === BUILTIN_FRAME)
      return id >= 0 && Sample.role(hostIndex) === Role.FirstBuiltin + id;
    return Sample.kind(luaIndex) === C_FRAME && id > NO_SLOT && Sample.host(hostIndex).id === id;
  }
}
