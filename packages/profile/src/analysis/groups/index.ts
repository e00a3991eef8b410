export { type Grouping, type GroupTotal, totalsBy } from './group-totals';
export { isTarantoolLua, type Origin } from './modules';
