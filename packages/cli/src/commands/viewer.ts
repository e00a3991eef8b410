import { printable } from '@ljprof/base';
import { viewerPage } from '@ljprof/node';
import { defineCommand, usageError } from '../call/command';
import { emitText } from '../output/output';
import { pictureFormat } from '../output/output-guard';
import { checkPictureCall, OPEN_OPTION, presentFile } from '../output/picture';

export const viewer = defineCommand({
  name: 'viewer',
  operands: '',
  summary: 'Write a page that opens dumps by itself, in the browser',
  drawsPictures: true,
  options: {
    output: {
      alias: 'o',
      type: 'string',
      default: 'viewer.html',
      describe: 'An .html file, or - for standard output',
    },
    ...OPEN_OPTION,
  },
  examples: [['viewer -o viewer.html', 'For a static host, or to open from disk']],
  async run(args) {
    if (pictureFormat(args.output) === 'svg')
      throw usageError(`the viewer is a page, so ${printable(args.output)} must be .html`);
    checkPictureCall(args);
    await emitText([viewerPage()], args);
    await presentFile(args);
  },
});
