import { runToExit } from '../exit';
import { main } from '../main';

runToExit(() => main(process.argv.slice(2)));
