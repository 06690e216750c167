// What the picture shows: the sidebar, with agents on two machines, beside one that asks to edit a file.
import {execFileSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {basename, join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {withRealAgents} from '../../test/agents/support/real-agents.js';
import {Host} from '../../test/support/host.js';

const SIZE = {cols: 116, rows: 27};
/** An agent goes on drawing after it reports a status, and gives no sign of having finished. */
const SETTLING_MS = 3000;

const UPLOAD = `export async function upload(file: File) {
  const body = await file.arrayBuffer();
  return send(body);
}
`;

function makeRepository(box) {
  box.write('src/upload.ts', UPLOAD);
  const identity = ['-c', 'user.name=Reprise', '-c', 'user.email=reprise@example.invalid'];
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'Begin'],
  ])
    execFileSync('git', [...identity, ...args], {cwd: box.project, env: box.env});
}

/** Opens a tab, and gives its agent a prompt. With no `answer`, it resolves while the turn is under way. */
async function start({box, model, hear, say, row}, {args, title, prompt, answer}) {
  const pane = await box.run('new-tab', ...args);
  model.title = title;
  model.streams = answer && {pieces: [answer]};
  await (answer ? say : hear)(pane, prompt);
  await row(pane, ({task}) => task === title);
  return pane;
}

async function addHost(t, near) {
  const far = await withRealAgents(t, 'codex');
  new Host(t, near, {far: far.box});
  await far.box.run('-d');
  await start(far, {
    args: ['--agent', 'codex', '--name', 'login'],
    title: 'Flaky login test',
    prompt: 'fix the flaky login test',
    answer: 'All 214 tests pass now.',
  });
  await near.run('set', 'hosts', 'box');
}

const inWorktree = (agent, name) => ['--agent', agent, '--worktree', name];

/** Resolves to the terminal that shows the scene. `t` takes teardowns, as a test does. */
export async function playScene(t) {
  const near = await withRealAgents(t, 'claude', 'codex');
  const {box, model, status} = near;
  // Codex prints a warning, with the path, when its home lies in the temporary folder.
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR);
  makeRepository(box);
  await addHost(t, box);
  const terminal = await box.attach(SIZE);
  terminal.keys('C-b', 'b');

  const resting = await start(near, {
    args: inWorktree('claude', 'notes'),
    title: 'Release notes',
    prompt: 'draft the release notes',
    answer: 'They are in CHANGELOG.md.',
  });
  await start(near, {
    args: inWorktree('codex', 'cart'),
    title: 'Test expired coupons',
    prompt: 'test expired coupons HOLD',
  });

  const prompt = 'large uploads fail at the first timeout; add a retry';
  const pane = await box.run(
    'new-tab',
    ...inWorktree('claude', 'retry'),
    '--',
    '--permission-mode',
    'default',
  );
  const file_path = join((await box.pane(pane)).cwd, 'src/upload.ts');
  const edit = {
    old_string: '  return send(body);',
    new_string: '  return retry(() => send(body), {times: 3, backoffMs: 500});',
  };
  model.title = 'Retry uploads';
  model.cues.set(prompt, 'retry');
  model.scripts.retry = [
    ['Read', {file_path}],
    ['Edit', {file_path, ...edit}],
  ];
  await near.hear(pane, prompt);
  await status(pane, 'blocked');

  await box.run('select-pane', '-t', resting);
  await delay(SETTLING_MS);
  await box.run('select-pane', '-t', pane);
  await box.run('sleep', '-t', resting);
  await delay(SETTLING_MS);
  await terminal.shows(/NEEDS YOU.*box.*WORKING.*IDLE/s);
  await terminal.hides(basename(box.root));
  return terminal;
}
