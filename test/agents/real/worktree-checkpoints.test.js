import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {appears, checkpointBefore, openWithTools, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

async function inRepository(t, agent) {
  const setUp = await withRealAgents(t, agent);
  const {box} = setUp;
  const git = async (...args) =>
    (await box.exec(['git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args]))
      .stdout;
  box.write('.gitignore', '.claude/worktrees\n.gemini\n.qwen\n');
  if (agent === 'gemini') {
    const settings = JSON.parse(readFileSync(box.path('../.gemini/settings.json'), 'utf8'));
    box.write('../.gemini/settings.json', JSON.stringify({...settings, experimental: {worktrees: true}}));
  }
  // Copilot's worktrees lie beside the project.
  if (agent === 'copilot') box.write('../.copilot/config.json', JSON.stringify({trustedFolders: [box.home]}));
  await git('init', '-q');
  await git('add', '.');
  await git('commit', '-qm', 'start');
  const worktree = () =>
    until(
      async () => [...(await git('worktree', 'list', '--porcelain')).matchAll(/^worktree (.*)/gm)][1]?.[1],
    );
  return {...setUp, worktree};
}

const rewind = (box, pane, turn) => box.run('rewind', '-t', pane, '--turn', turn, '--scope', 'both', '--yes');

for (const [agent, ...args] of [
  ['claude', '--worktree'],
  ['claude', '--worktree', 'named'],
  ['codex', '--worktree'],
  ['copilot', '--worktree'],
  ['gemini', '--worktree'],
  ['qwen', '--worktree'],
]) {
  test(`${agent} ${args.join(' ')}: checkpoints, diff and rewind are of the worktree`, async t => {
    const {box, model, say, worktree} = await inRepository(t, agent);
    const {write, run} = TOOLS[agent];
    const pane = await openWithTools(box, agent, ...args);
    await say(pane, 'apricot');
    const folder = await worktree();
    model.scripts = {
      work: [() => checkpointBefore(box, pane, 2), write(join(folder, 'a.txt')), run('echo new > b.txt')],
    };
    await say(pane, 'PLAY work');
    t.is((await box.json('checkpoints', '-t', pane)).at(-1).folder, folder);
    t.regex(await box.run('diff'), /^delete {2}a\.txt\n[^]*^delete {2}b\.txt/m);
    await rewind(box, pane, '2');
    t.deepEqual(
      ['a.txt', 'b.txt'].filter(name => existsSync(join(folder, name))),
      [],
    );
    await box.run('restore', '--undo', '--yes');
    t.true(existsSync(join(folder, 'b.txt')));
  });
}

test('claude: a turn that enters a worktree goes back there, and one that spans two folders names the other', async t => {
  const {box, model, say, worktree} = await inRepository(t, 'claude');
  const {write, run} = TOOLS.claude;
  const pane = await openWithTools(box, 'claude');
  const inside = name => box.path(`.claude/worktrees/side/${name}`);
  model.scripts = {
    home: [write(box.path('home.txt'))],
    enter: [['EnterWorktree', {name: 'side'}], write(inside('a.txt')), run('echo new > b.txt')],
    leave: [write(inside('c.txt')), ['ExitWorktree', {action: 'keep'}], run('echo new > d.txt')],
  };
  await say(pane, 'PLAY home');
  await say(pane, 'PLAY enter');
  const folder = await worktree();
  const foreseen = async turn => {
    const plan = await box.json('restore', '-t', pane, await checkpointBefore(box, pane, turn), '--dry-run');
    const sure = plan.missed.filter(({author}) => author !== 'unclear');
    return [plan.folder, ...[plan.files, sure].map(list => list.map(({path}) => path))];
  };
  const named = (...names) => names.map(name => `.claude/worktrees/side/${name}`);
  t.deepEqual(await foreseen(2), [folder, ['a.txt', 'b.txt'], []]);
  t.deepEqual(await foreseen(1), [box.project, ['home.txt'], named('a.txt', 'b.txt')]);

  await say(pane, 'PLAY leave');
  t.deepEqual(await foreseen(3), [folder, ['c.txt'], [box.path('d.txt')]]);
  const said = await rewind(box, pane, '2');
  t.false(existsSync(box.path('d.txt')));
  const [, id] = /side\/a\.txt {2}\(in another worktree; checkpoint (\w+) holds it\)/.exec(said);
  await box.run('restore', id, '--yes');
  t.deepEqual(['a.txt', 'b.txt', 'c.txt'].map(inside).filter(existsSync), []);
});

for (const agent of ['claude', 'qwen']) {
  test(`${agent}: the worktree of a subagent is named`, async t => {
    const {box, model, status, worktree} = await inRepository(t, agent);
    const {run, spawn} = TOOLS[agent];
    const pane = await openWithTools(box, agent);
    model.scripts = {
      parent: [
        () => checkpointBefore(box, pane, 1),
        spawn('child', {isolation: 'worktree', subagent_type: 'general-purpose'}),
      ],
      child: [run('git log > log.txt'), () => box.write('../finished', '')],
    };
    await status(pane, 'idle');
    await box.run('send', '-t', pane, '--enter', 'PLAY parent');
    await appears(box, '../finished');
    const folder = (await worktree()).slice(box.project.length + 1);
    const before = await checkpointBefore(box, pane, 1);
    const {missed} = await box.json('restore', '-t', pane, before, '--dry-run');
    t.like(
      missed.find(({path}) => path === `${folder}/`),
      {reason: 'worktree'},
    );
  });
}

test('qwen: what it writes in a worktree that its tool entered is named', async t => {
  const {box, model, say, stored, worktree} = await inRepository(t, 'qwen');
  const pane = await openWithTools(box, 'qwen');
  model.scripts = {
    enter: [() => checkpointBefore(box, pane, 1), ['enter_worktree', {name: 'side'}]],
    work: [
      () => checkpointBefore(box, pane, 2),
      TOOLS.qwen.write(box.path('.qwen/worktrees/side/a.txt')),
      ['run_shell_command', {command: 'echo new > b.txt', directory: box.path('.qwen/worktrees/side')}],
      () => box.write('../finished', ''),
    ],
  };
  await say(pane, 'PLAY enter');
  await worktree();
  await say(pane, 'PLAY work');
  await appears(box, '../finished');
  // Qwen writes its last calls a moment after it has made them.
  await stored(pane, 2);
  t.regex(
    await rewind(box, pane, '2'),
    /side\/a.txt {2}\(in another worktree\)\n.*side\/b.txt {2}\(in another/,
  );
});
