import {InputRouter} from '../../dist/client/input-router.js';
import {Dialog} from '../../dist/client/ui/dialog.js';
import {parseKey} from '../../dist/base/input.js';
import test from '../support/serial.js';

/** How a question stands after these keys. A number among them lets that many milliseconds pass. */
function answer(...steps) {
  let [result, now] = ['open', 0];
  const host = {close: yes => (result = yes ? 'yes' : 'no')};
  const dialog = new Dialog({title: '', lines: [], question: 'Close it?'}, host);
  for (const step of steps)
    if (typeof step === 'number') now += step;
    else dialog.key(parseKey(step), now);
  return result;
}

test('a letter answers a question unless it goes on from other text', t => {
  t.is(answer('y'), 'yes');
  t.is(answer('j', 'Space', 'Down', 'y'), 'yes');
  t.is(answer('a', 600, 'n', 600, 'y'), 'open');
  t.is(answer('a', 700, 'y'), 'yes');
  t.is(answer('a', 'Escape'), 'no');
});

test('a question that comes unasked leaves the keys of someone who is typing to the pane', async t => {
  const happened = [];
  const router = new InputRouter({notices: {clear() {}}}, {send: ({text}) => happened.push(text)});
  router.type('tr');
  const asking = router.setAsideDuring(async () => happened.push('question'));
  router.type('y');
  await asking;
  t.deepEqual(happened, ['tr', 'y', 'question']);
});
