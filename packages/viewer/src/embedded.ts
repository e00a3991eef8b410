// The script of an ordinary page: it shows the profile that is embedded beside it.
import { PAGE_DATA_ID } from '@ljprof/views';
import { mount } from './mount';

mount(JSON.parse(document.getElementById(PAGE_DATA_ID)?.textContent ?? ''));
