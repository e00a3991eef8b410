import { C_FRAME, LUA_FRAME, DecodedSample, TRACE } from '../shared/samples';
import { Answers } from './answers';
import { frameOfHostAddress } from './host';
import { Pairs } from './pairs';
import { BEFORE_HOST_STACK, Placement } from './placement';
import { isEntry } from './roles';
import { Sample } from './sample';

const NO_STACK = -1;
const NO_FRAME = -1;

/** Makes one stack of a sample's Lua and host frames, in the order that they ran. */
export class Stacks {
  /** Each stack's parent and frame. */
  static readonly table: Pairs = Pairs.make();
  /** Whether two addresses of one symbol can be two frames. */
  static tellsAddressesApart: bool = false;
  static keepsInterpreter: bool = false;

  static ofTrace(sample: DecodedSample): i32 {
    const root = extend(NO_STACK, Answers.stateFrame(TRACE));
    return extend(extend(root, sample.frame(1).id), sample.frame(0).id);
  }

  /** The stack of the sample that was last placed. It is `NO_STACK` if there are no frames. */
  static ofPlaced(state: i32): i32 {
    const hostIndex = Placement.hostIndex;
    let stack = NO_STACK;
    let luaIndex = Placement.firstLive;
    let shownAsBuiltin = BEFORE_HOST_STACK;
    for (let host = BEFORE_HOST_STACK; host <= Sample.hostDepth; host++) {
      if (host >= 0 && host < Sample.hostDepth) {
        const givesWay = isEntry(Sample.role(host)) || host === shownAsBuiltin;
        if (!givesWay || Stacks.keepsInterpreter) stack = extend(stack, hostFrame(host));
      }
      for (; luaIndex < Sample.luaDepth && hostIndex[luaIndex] === host; luaIndex++) {
        // A function on both stacks shows once: a builtin by its Lua name, and C with its address.
        const endsRun = luaIndex + 1 === Sample.luaDepth || hostIndex[luaIndex + 1] !== host;
        if (endsRun && Sample.isSameFunction(luaIndex, host + 1)) {
          if (Sample.kind(luaIndex) === C_FRAME) continue;
          shownAsBuiltin = host + 1;
        }
        stack = extend(stack, luaFrame(luaIndex));
      }
    }
    return extend(stack, Answers.stateFrame(state));
  }
}

function extend(stack: i32, frame: i32): i32 {
  return frame === NO_FRAME ? stack : Stacks.table.intern(stack, frame);
}

function hostFrame(index: i32): i32 {
  const frame = Sample.host(index);
  if (frame.id >= 0 && !Stacks.tellsAddressesApart) return Answers.symbolFrame(frame.id);
  const address = frame.address;
  return frameOfHostAddress(<i32>address, <i32>(address >> 32), Sample.hostDepth - 1 - index);
}

function luaFrame(index: i32): i32 {
  const frame = Sample.lua(index);
  const kind = Sample.kind(index);
  if (kind === LUA_FRAME) return frame.id;
  return kind === C_FRAME ? Answers.functionFrame(frame.address) : Answers.builtinFrame(frame.id);
}
