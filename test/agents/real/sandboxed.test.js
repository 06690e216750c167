import {lstatSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {withRealAgents} from '../support/real-agents.js';

for (const mode of ['read-only', 'workspace-write']) {
  test(`a command in Codex's ${mode} sandbox says that it cannot reach the server, and leaves it alone`, async t => {
    const {box} = await withRealAgents(t, 'codex');
    await box.run('-d');
    const {socket, pid} = await box.json('status');
    const traces = () => [lstatSync(socket).ino, readdirSync(join(box.dataDir, 'lock'))];
    const before = traces();
    await box.enter('%1', `codex sandbox -c sandbox_mode=${mode} -- reprise split; echo "status $?"`);
    const shown = await box.captured('%1', /status \d/);
    t.regex(
      shown.replaceAll('\n', ''),
      /cannot be reached, because a sandbox.*outside the sandbox.*status 1/,
    );
    t.deepEqual(traces(), before);
    t.like(await box.json('status'), {pid, panes: 1});
  });
}
