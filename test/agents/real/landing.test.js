// The whole loop on the real agents: a task in a new worktree, a review with a comment, a conflict, and the land.
import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {checkpointBefore, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

async function inRepository(t, agent) {
  const setUp = await withRealAgents(t, agent);
  const {box} = setUp;
  const git = async (...args) => (await box.exec(['git', ...args])).stdout.trim();
  box.write('../.gitconfig', '[user]\nname = Test User\nemail = user@example.com\n');
  box.write('.gitignore', '.env\nready\n.claude/worktrees\n');
  box.write('.worktreeinclude', '.env\n');
  box.write('.env', 'secret\n');
  box.write('shared.txt', 'old\n');
  box.write('.reprise/worktree.json', JSON.stringify({setup: 'cp .env ready'}));
  await git('init', '-q', '-b', 'main');
  await git('add', '.');
  await git('commit', '-qm', 'Begin');
  await box.run('new-tab');
  return {...setUp, git};
}

const changes = async (box, ...args) =>
  (await box.json('review', ...args)).files.map(
    ({path, diff}) => `${path} ${diff.match(/^[+-].*/gm).join(' ')}`,
  );

for (const agent of ['claude', 'codex'])
  test(`${agent}: a task in a new worktree is reviewed, mended after a comment and a conflict, and landed`, async t => {
    const {box, model, status, stored, git} = await inRepository(t, agent);
    const {args, write, run} = TOOLS[agent];
    const start = ['--worktree', 'task', '--trust', '--agent', agent, '--prompt', 'PLAY work'];
    model.scripts = {work: [() => until(() => model.scripts.work.length > 1)]};
    const pane = await box.run('new-tab', ...start, '--', ...args);
    const [{path}] = await box.json('worktree');
    const refusals = [];
    model.scripts.work.push(
      () => checkpointBefore(box, pane, 1),
      write(join(path, 'a.txt')),
      run('echo "$(cat ready) $REPRISE_WORKTREE_NUMBER" > shared.txt'),
      async () => refusals.push(await box.attempt('worktree', 'land', 'task', '--yes')),
    );
    model.scripts.mend = [() => checkpointBefore(box, pane, 2), run('echo mended >> a.txt')];
    await stored(pane, 1);
    await status(pane, 'done');
    t.regex(refusals[0].stderr, /is working/);
    box.write(join(path, 'a.txt'), 'mine\nnew\n');
    t.deepEqual(await changes(box, '-t', pane), ['a.txt +new', 'shared.txt -old +secret 1']);

    const terminal = await box.attach({cols: 100, rows: 30});
    await terminal.shows('task +3 −1');
    terminal.keys('C-b', 'v');
    await terminal.shows('The conversation');
    terminal.keys('/', 'new', 'Enter', 'c', 'PLAY mend', 'Enter', 'S');
    await stored(pane, 2);
    await status(pane, 'done');
    t.regex(model.turn('PLAY mend').at(-1), /1\. a\.txt:2\n> 2: new\nPLAY mend/);
    t.deepEqual(await changes(box, '-t', pane, '--scope', 'new'), ['a.txt +mended']);

    box.write('shared.txt', 'theirs\n');
    await git('commit', '-qam', 'Change the same line');
    terminal.keys('C-b', ':', 'worktree land task', 'Enter');
    await terminal.shows('to resolve it?');
    terminal.keys('y');
    await until(() => model.turn('conflicts with the git branch main in:\n- shared.txt'));
    await stored(pane, 3);
    await status(pane, 'done,idle');
    model.scripts.resolve = [run('git add -A && git commit -qm Work && git merge -q -X ours --no-edit main')];
    await box.run('queue', 'add', '-t', pane, 'PLAY resolve');
    const {id} = await stored(pane, 4);
    await status(pane, 'done,idle');
    await box.run('worktree', 'land', 'task', '--squash', '-m', 'Do the task', '--yes');

    t.is(await git('log', '--format=%s'), 'Do the task\nChange the same line\nBegin');
    t.is(readFileSync(box.path('a.txt'), 'utf8'), 'mine\nnew\nmended\n');
    t.is(readFileSync(box.path('shared.txt'), 'utf8'), 'secret 1\n');
    t.false(existsSync(path));
    t.like(await box.json('history'), [{id, turns: 4}]);
  });

for (const agent of ['claude', 'codex'])
  test(`${agent}: a worktree that it made itself is listed, discarded and recovered`, async t => {
    const {box, model, say} = await inRepository(t, agent);
    const pane = await box.run('new-tab', '--agent', agent, '--', '--worktree', ...TOOLS[agent].args);
    model.scripts = {work: [TOOLS[agent].run('echo new > a.txt')]};
    await say(pane, 'PLAY work');
    const {path} = await until(async () =>
      (await box.json('worktree')).find(({panes}) => panes.includes(pane)),
    );
    t.like(await box.json('worktree'), [{base: 'main', changed: 1}]);

    await box.run('worktree', 'discard', path, '--yes');
    t.deepEqual([existsSync(path), await box.pane(pane)], [false, undefined]);
    t.is((await box.json('history')).length, 1);
    await box.run('worktree', 'recover');
    t.is(readFileSync(join(path, 'a.txt'), 'utf8'), 'new\n');
  });
