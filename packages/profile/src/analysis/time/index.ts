export { type Burst, findBursts } from './bursts/find-bursts';
export { rowsUnder, TimeSlices } from './slices';
export { longestTurns, type LongTurn } from './turns';
export { isOffCpu, longestStalls, type PlacedStall, seesStalls } from './stalls';
export {
  type FiberGroup,
  isFromInside,
  stillFibersOf,
  type Waiter,
  waitersOf,
  type WaitPlace,
  waitPlaceOf,
} from './waits';
