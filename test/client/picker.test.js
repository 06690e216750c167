import {matching} from '../../dist/client/ui/picker.js';
import test from '../support/serial.js';

test('a label that holds the typed phrase comes before one that only has its words', t => {
  const items = [
    {value: 1, label: 'before turn 1  first question', detail: '12-26 09:57'},
    {value: 2, label: 'before turn 2  add a retry to the uploader, with a backoff', detail: '12-26 09:58'},
  ];
  t.deepEqual(
    matching(items, 'before turn 2').map(({value}) => value),
    [2, 1],
  );
});
