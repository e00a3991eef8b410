export { type Burst, findBursts, MOST_BURSTS } from './bursts/find-bursts';
export { rowsUnder, TimeSlices } from './slices';
export { longestTurns, type LongTurn } from './turns';
