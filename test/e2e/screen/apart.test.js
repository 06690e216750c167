// A client that knows its server only by a socket, and has a home of its own, as one on another machine would.
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {socketPath} from '../../../dist/storage/paths.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

test("the prompt completes from the server's files, and paths are shortened by the server's home", async t => {
  const box = new Sandbox(t);
  box.write(join(box.configDir, 'agents.json'), JSON.stringify({faraway: {command: 'true'}}));
  box.write(join(box.configDir, 'layouts/yonder.json'), JSON.stringify({tabs: [{name: 'one'}]}));
  box.write('../stopped/file', '');
  for (const args of [['-d'], ['-C', '../stopped', '-d'], ['-C', '../stopped', 'stop']])
    await box.run(...args);
  const HOME = join(box.root, 'elsewhere');
  mkdirSync(HOME);
  const terminal = await box.attach({env: {HOME, REPRISE_SOCKET: socketPath(box.dataDir)}});

  for (const [typed, completed] of [
    ['new-tab --agent fara', 'new-tab --agent faraway'],
    ['attach --layout yon', 'attach --layout yonder'],
  ]) {
    terminal.keys('C-b', ':', typed, 'Tab');
    await terminal.shows(completed);
    terminal.keys('C-c');
  }
  terminal.keys('C-b', 's', 'stopped');
  await terminal.shows(/~\/stopped.*Enter brings it back/s);
  t.deepEqual(box.files(HOME, {folders: true}), []);
});
