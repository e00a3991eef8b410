import { LuaFunctions } from './lua-functions';
import { NativeSymbols } from './native-symbols';
import { Traces } from './traces';

/**
 * What each address and trace number means now. A new definition replaces the old one and there
 * are no generations, so an event must be resolved before the next symbol is defined.
 */
export class Symtab {
  readonly lua = new LuaFunctions();
  readonly natives = new NativeSymbols();
  readonly traces = new Traces(this.lua);
}
