import { PartLoader } from './part-loader';
import type * as Program from './program';

const { main, runToExit } = new PartLoader(__dirname).load('./program.js') as typeof Program;
runToExit(() => main(process.argv.slice(2)));
