import {LiveSearch} from '../../dist/client/ui/live-search.js';
import {Picker} from '../../dist/client/ui/picker.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

function controlled() {
  const runs = [];
  const search = new LiveSearch(
    (query, found, signal) => new Promise((end, fail) => runs.push({query, found, signal, end, fail})),
  );
  return {search, runs, begun: count => until(() => runs.length === count)};
}

test('a newer query cancels the search, drops its results, and starts when it has ended', async t => {
  const {search, runs, begun} = controlled();
  search.ask('a');
  await begun(1);
  runs[0].found('early');
  search.ask('ab');
  search.ask('abc');
  runs[0].found('late');
  t.deepEqual([runs[0].signal.aborted, search.results], [true, []]);
  runs[0].fail(new Error('cancelled'));
  await begun(2);
  t.like(search, {isRunning: true, failure: undefined});
  runs[1].found('wanted');
  runs[1].fail(new Error('the server has gone'));
  await until(() => !search.isRunning);
  t.deepEqual([runs[1].query, search.results, search.failure], ['abc', ['wanted'], 'the server has gone']);
});

test("what a picker's search finds is listed once, and does not move the selection", async t => {
  const {search, runs, begun} = controlled();
  const [one, two, three] = ['jam one', 'jam two', 'other'].map(label => ({label, value: label}));
  const chosen = [];
  const picker = new Picker(
    {title: '', action: '', items: [one, two], search},
    {close: value => chosen.push(value), redraw() {}},
  );
  const press = (...names) => names.forEach(name => picker.key({name, mods: 0}));
  picker.paste('jam');
  await begun(1);
  press('Down', 'Enter');
  for (const item of [three, two, one]) runs[0].found(item);
  press('Enter', 'Down', 'Down', 'Down', 'Enter');
  t.deepEqual(chosen.slice(1), [chosen[0], 'other']);
});
