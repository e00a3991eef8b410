import { runToExit } from './call/exit';
import { main } from './call/main';

runToExit(() => main(process.argv.slice(2)));
