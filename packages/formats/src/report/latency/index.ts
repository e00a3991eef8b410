export { stacksReport, summarizeStacks } from './fiber-stacks';
export { type StallRow, stallRows, stallSection } from './stall-section';
export { summarizeWall, wallReport } from './wall-report';
