export { leakReport } from './leak-report';
export { memoryReport } from './memory-report';
export { summarizeMemory } from './memory-summary';
