// Only what every run needs. The ELF, DWARF and Lua modules are imported late, by their paths.
export { demangleProfile } from './demangle-profile';
export { Demangler } from './demangler';
