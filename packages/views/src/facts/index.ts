export { coverageText } from './coverage';
export { type FactTable, factTables } from './fact-tables';
export { type ThreadRow, threadsOf } from './threads';
export { flushTexts } from './flushes';
