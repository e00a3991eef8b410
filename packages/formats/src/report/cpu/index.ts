export { cpuReport } from './cpu-report';
export { summarizeCpu } from './cpu-summary';
