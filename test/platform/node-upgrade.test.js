import {copyFileSync, mkdirSync, rmSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {AgentSandbox} from '../support/agent-sandbox.js';
import test from '../support/serial.js';

function link(target, path) {
  mkdirSync(dirname(path), {recursive: true});
  rmSync(path, {force: true});
  symlinkSync(target, path);
}

/** Starts a server and an agent from a copy of Node. The stand-in dies if one of its hooks cannot be run. */
async function startedFrom(t, place) {
  const box = new AgentSandbox(t);
  const node = place(box.root);
  mkdirSync(dirname(node), {recursive: true});
  copyFileSync(process.execPath, node);
  link(node, join(box.bin, 'node'));
  box.env.STAND_IN_HOOKS = '1';
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  await box.reaches(pane, 'done');
  return {box, node, pane};
}

test("a running agent's hooks work after a restart, though the Node that launched it is gone", async t => {
  const {box, node, pane} = await startedFrom(t, root => join(root, 'old/node'));
  rmSync(node);
  link(process.execPath, join(box.bin, 'node'));
  await box.run('restart');
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test("they outlast Homebrew's upgrade with no restart", async t => {
  const {box, node, pane} = await startedFrom(t, root => {
    link('../Cellar/node@22/22.1.0', join(root, 'opt/node@22'));
    return join(root, 'Cellar/node@22/22.1.0/bin/node');
  });
  link(process.execPath, join(box.root, 'Cellar/node@22/22.2.0/bin/node'));
  link('../Cellar/node@22/22.2.0', join(box.root, 'opt/node@22'));
  rmSync(node);
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('where the link cannot be made, hooks are given Node itself', async t => {
  const box = new AgentSandbox(t);
  box.write(join(box.dataDir, 'node/kept'), '');
  await box.open('claude');
  t.is(box.launches[0].env.REPRISE_NODE, process.execPath);
});
