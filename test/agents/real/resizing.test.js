import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const WORDS = Array.from({length: 600}, (_, at) => `w${at}x`);

test('claude: its answer is in history once, whatever size it is repainted for', async t => {
  const {box, model, say} = await withRealAgents(t, 'claude');
  model.streams = {pieces: [WORDS.join(' ')]};
  const pane = await box.run('new-tab', '--agent', 'claude');
  const terminal = await box.attach({cols: 80, rows: 24});
  await say(pane, 'apricot');
  await terminal.shows(WORDS.at(-1));
  for (const cols of [40, 120, 80]) {
    terminal.resize(cols, 24);
    let text;
    // Until the repaint, the rules around the prompt have the former width.
    await until(
      async () =>
        (text = await box.ask('capture', '--history', '-t', pane)).includes(`\n${'─'.repeat(cols)}\n`),
      () => text,
    );
    await until(
      async () =>
        (text = await box.ask('capture', '--history', '-t', pane)).match(/w\d+x/g).join() === WORDS.join(),
      () => text,
    );
  }
  t.pass();
});
