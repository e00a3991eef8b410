// The script of the page that `ljprof viewer` writes: it shows whatever is dropped on it.
import { PAGE_DATA_ID } from '@ljprof/views';
import { Opener } from './opener/opener';

new Opener(JSON.parse(document.getElementById(PAGE_DATA_ID)?.textContent ?? ''));
