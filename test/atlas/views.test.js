import {closingOf} from '../../dist/protocol/atlas/nodes.js';
import test from '../support/serial.js';

for (const [answer, closing] of [
  ['First.\r\n\r\nThe **last** `one`.\r\n', 'The last one.'],
  ['It now retries.\n\n```js\nconst a = 1;\n\nrun(a);\n```', 'It now retries.'],
  ['It now retries.\n\n---\n', 'It now retries.'],
  ['## Done\nSee [upload.ts](/home/me/shop/upload.ts:12).', 'Done\nSee upload.ts.'],
  ['```sh\nnpm test\n```', 'npm test'],
  ['', ''],
])
  test(`${JSON.stringify(answer)} closes with ${JSON.stringify(closing)}`, t =>
    t.is(closingOf(answer), closing));
