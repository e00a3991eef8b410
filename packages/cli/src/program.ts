// What ljprof.ts loads, and what the build runs once for its bytecode.
export { runToExit } from './call/exit';
export { main } from './call/main';
