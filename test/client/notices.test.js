import {Notices} from '../../dist/client/ui/notices.js';
import test from '../support/serial.js';

test('a long notice does not outlast the short one that follows it', async t => {
  const [mistake, answer] = ['config.json:1:2: a mistake', 'Loaded'];
  const shown = [];
  await new Promise(gone => {
    const notices = new Notices(() => {
      shown.push(notices.texts);
      if (notices.texts.length === 0) gone();
    });
    notices.add(mistake);
    notices.add(answer);
  });
  t.deepEqual(shown, [[mistake], [mistake, answer], [answer], []]);
});

test('a notice that progress had pushed out of view shows again when that is removed', t => {
  const notices = new Notices(() => {});
  t.teardown(() => notices.clear());
  notices.add('A fault');
  for (const done of [1, 2, 3, 4, 5]) notices.add(`Indexing: ${done}`, {progress: true});
  notices.removeProgress();
  t.deepEqual(notices.texts, ['A fault']);
});
