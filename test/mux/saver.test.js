import {setImmediate as turn} from 'node:timers/promises';
import {PaneSaver} from '../../dist/mux/pane/saver.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

for (const [closes, expected] of [
  [false, 1],
  [true, 0],
]) {
  test(`a write that fails ${closes ? 'once its pane has closed is not' : 'is'} reported`, async t => {
    const reports = [];
    let fail;
    const mux = {
      config: {settings: defaultSettings()},
      store: {beforeWriting: async () => {}},
      problems: {report: text => reports.push(text), withdraw() {}},
    };
    const output = {tailLines: () => [], history: {save: () => new Promise((_, reject) => (fail = reject))}};
    const saver = new PaneSaver({id: '%1', mux, output});
    mux.panes = [{saver}];
    saver.touch();
    const saving = saver.save();
    await turn();
    if (closes) mux.panes = [];
    fail(new Error('ENOENT'));
    await saving;
    t.is(reports.length, expected);
    output.history.save = async () => {};
    await saver.close();
  });
}
