import {setImmediate as turn} from 'node:timers/promises';
import {PaneSaver} from '../../dist/server/pane/saver.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

for (const [closes, expected] of [
  [false, 1],
  [true, 0],
]) {
  test(`a write that fails ${closes ? 'because its pane closed is not' : 'is'} reported`, async t => {
    const reports = [];
    let fail;
    const server = {
      config: {settings: defaultSettings()},
      store: {removeScrollback() {}},
      report: text => reports.push(text),
    };
    const output = {tailLines: () => [], history: {save: () => new Promise((_, reject) => (fail = reject))}};
    const saver = new PaneSaver(server, {id: '%1', output});
    server.panes = [{saver}];
    saver.touch();
    const saving = saver.save();
    await turn();
    if (closes) void saver.discard();
    fail(new Error('ENOENT'));
    await saving;
    await saver.discard();
    t.is(reports.length, expected);
  });
}
