import {once} from 'node:events';
import {createServer} from 'node:net';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

/** What a new pane has as SSH_AUTH_SOCK, with links followed. */
async function agentInNewPane(box, env) {
  const script =
    'if [ -S "$SSH_AUTH_SOCK" ]; then realpath "$SSH_AUTH_SOCK"; else echo "${SSH_AUTH_SOCK-unset}"; fi; echo end; cat';
  const pane = await box.run('new-tab', '--', 'sh', '-c', script, {env});
  return (await box.captured(pane, /^end$/m)).split('\n')[0];
}

test("a new pane's SSH_AUTH_SOCK is a socket, or else unset", async t => {
  const box = new Sandbox(t);
  const path = join(box.root, 'agent');
  const agent = createServer().listen(path);
  t.teardown(() => agent.close());
  await once(agent, 'listening');

  await box.run('-d');
  t.is(await agentInNewPane(box), 'unset');
  t.is(await agentInNewPane(box, {SSH_AUTH_SOCK: join(box.root, 'gone')}), 'unset');
  t.is(await agentInNewPane(box, {SSH_AUTH_SOCK: path}), path);
  await box.attach({env: {SSH_AUTH_SOCK: path}});
  t.is(await agentInNewPane(box), path);
  await once(agent.close(), 'close');
  t.is(await agentInNewPane(box), 'unset');
});
