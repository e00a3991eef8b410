export { cpuReport } from './cpu-report';
export { type FunctionRow, summarizeCpu } from './cpu-summary';
