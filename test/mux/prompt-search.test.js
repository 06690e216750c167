import test from 'ava';
import {PromptSearch} from '../../dist/mux/tracking/prompt-search.js';
import {emptyStore} from '../support/agent-store.js';
import {TestClock} from '../support/test-clock.js';

test("searches grow rarer with a prompt's age, and one that is put off is made once the pane falls quiet", async t => {
  const {write, agentStore, driver} = await emptyStore(t, 'command-code');
  // The file is written at the real time, which must be later than the prompt.
  const clock = new TestClock(Date.now() - 60_000);
  const looks = [];
  const search = new PromptSearch({
    pane: {record: {}, binding: {rival() {}}, mux: {clock}, otherSearches: []},
    run: {agent: agentStore.agent, agentStore, driver},
    isSide: async () => false,
    runsAnother: async () => false,
    lookAgain: () => looks.push(search.find({thorough: true})),
  });
  search.seek('a slow turn', clock.wall());
  await clock.advance(6000);
  t.is(await search.find({thorough: false}), undefined);

  write('.commandcode/projects/shop/found.jsonl', {role: 'user', prompt: 'a slow turn'});
  await clock.advance(1000);
  t.is(await search.find({thorough: false}), undefined);
  await clock.advance(599);
  t.is(looks.length, 0);
  await clock.advance(1);
  t.deepEqual(await Promise.all(looks), ['found']);
});
