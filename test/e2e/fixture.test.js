// Each release's data folder, as test/fixtures/make.js left it, opens in this build. A fixture is unpacked in another
// home than the one that made it, so its project is adopted.
import {execFileSync} from 'node:child_process';
import {readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import semver from 'semver';
import {Sealer} from '../../dist/storage/sealed.js';
import {VERSION} from '../../dist/storage/version.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const FOLDER = fileURLToPath(new URL('../fixtures/', import.meta.url));
const VERSIONS = readdirSync(FOLDER).flatMap(name => /^(.*)\.tar\.gz$/.exec(name)?.[1] ?? []);
const RESET = '2999-01-01T12:00:00.000Z';

const read = path => readFileSync(path, 'utf8');
/** Only while no server runs, since the file is absent for a moment in each save. */
const stateOf = box => JSON.parse(read(join(box.dataDir, 'workspaces.json')));

async function argumentsOf(box, pane) {
  const {pid} = await box.reaches(pane, 'idle');
  return box.launches.find(launch => launch.pid === pid).args.join(' ');
}

/** Declares a test for each fixture from version `first` on. Its `open` adopts the project and attaches. */
function since(first, title, check) {
  for (const version of VERSIONS.filter(each => semver.gte(each, first)))
    test(`${version}: ${title}`, async t => {
      const box = new Sandbox(t).installAgents();
      // An agent would ask before it started without the variable that it had. The fixture's host stays out of reach.
      Object.assign(box.env, {ANTHROPIC_API_KEY: 'dummy', REPRISE_SSH_COMMAND: 'false'});
      execFileSync('tar', ['-xzf', `${FOLDER}${version}.tar.gz`, '-C', box.home, '--no-same-owner']);
      await check(t, box, async () => {
        await box.run('adopt', stateOf(box).workspaces[0].project);
        return box.attach();
      });
      t.deepEqual(
        box.files(box.dataDir).filter(path => path.includes('damaged')),
        [],
      );
    });
}

test('this version has a fixture', t => {
  t.true(VERSIONS.includes(VERSION), `"node test/fixtures/make.js ${VERSION}" makes it`);
});

test('make.js refuses to make a fixture again', async t => {
  const archive = `${FOLDER}${VERSION}.tar.gz`;
  const before = readFileSync(archive);
  const {status, stderr} = await new Sandbox(t).exec(['node', `${FOLDER}make.js`, VERSION]);
  t.is(status, 1);
  t.regex(stderr, /a fixture is never made again/);
  t.deepEqual(readFileSync(archive), before);
});

since(
  '0.1.0',
  'panes, scrollback, a goal, a queue, checkpoints and a canvas come back',
  async (t, box, open) => {
    const terminal = await open();
    t.like(await box.json('list'), [
      {id: '%1', tab: 'work'},
      {id: '%2', tab: 'work', status: 'exited'},
      {id: '%3', agent: 'claude', focused: true},
    ]);
    const numbers = Array.from({length: 500}, (_, at) => at + 1).join('\n');
    t.true((await box.captured('%1', 'restored from')).includes(`\n${numbers}\nred 日本\n`));
    await box.captured('%2', 'press Enter to run again: echo one-off');
    t.like(await box.reaches('%3', 'idle'), {launch: {outcome: 'resumed'}});
    t.regex(await argumentsOf(box, '%3'), /--model opus/);
    t.like(await box.json('goal'), {text: 'ship it', state: 'active'});
    t.like(await box.json('queue'), [{text: 'later', held: true}]);
    terminal.keys('C-b', '1');
    await terminal.shows('red 日本');
    const {x, y} = terminal.find('red ');
    t.is(terminal.cell(x, y).getFgColor(), 1);

    const checkpoints = await box.json('checkpoints', '-t', '%3');
    t.like(checkpoints, [
      {when: 'before', prompt: 'do edit a.txt second'},
      {when: 'after'},
      {name: 'by-hand'},
    ]);
    await box.run('restore', '-t', '%3', checkpoints[0].id, '--scope', 'files', '--yes');
    t.is(read(box.path('a.txt')), 'first\n');

    const [{id}] = await box.json('canvas', 'list');
    t.like(await box.json('canvas', 'show', id), {
      nodes: [{prompt: 'edited'}, {prompt: 'a note'}],
      wires: [{from: 'n2', to: 'n1'}],
    });
    t.is(await box.run('canvas', 'undo', id), 'Undone: edit n1');
    t.like(
      (await box.json('atlas', 'sources')).find(({id}) => id === 'codex'),
      {enabled: false},
    );
  },
);

since(
  '0.2.0',
  "a shell's marks, its running line and what only the journal holds come back",
  async (t, box, open) => {
    box.configure({'copyMode.keys': 'vi'});
    const terminal = await open();
    t.regex(
      await box.captured('%4', /restored from[^]*\$ cat > \/dev\/null/),
      /^\$ echo marked output\nmarked output\n\$ cat > \/dev\/null\nsaved\nonly in the journal\n/,
    );
    terminal.keys('C-b', '3');
    await terminal.shows('only in the journal');
    terminal.keys('C-b', '[', 'g', 'Y');
    await until(() => terminal.copied.length > 0);
    t.deepEqual(terminal.copied, ['marked output']);
  },
);

since('0.2.0', 'without the journal, its last line is lost', async (t, box, open) => {
  rmSync(join(box.dataDir, 'scrollback/journal'));
  await open();
  const text = await box.captured('%4', 'restored from');
  t.regex(text, /^marked output$/m);
  t.notRegex(text, /only in the journal/);
});

since(
  '0.2.0',
  'a typed agent is still asleep, and wakes in its conversation with its options',
  async (t, box, open) => {
    await open();
    t.like(await box.reaches('%5', 'done'), {agent: 'claude', asleep: true, pid: null});
    await box.captured('%5', 'heard: apple');
    await box.run('wake', '-t', '%5');
    t.regex(await argumentsOf(box, '%5'), /--model small/);
    await box.prompt('%5', 'again');
    await box.captured('%5', 'heard: apple, again');
  },
);

since(
  '0.2.0',
  'a limit, a timed prompt, a quota and the size of a context come back',
  async (t, box, open) => {
    await open();
    await until(async () => (await box.json('usage', '-t', '%6')).panes[0]?.context);
    t.like(await box.json('usage', '-t', '%6'), {
      panes: [{context: {used: 1000, size: 50_000}}],
      quotas: [{agent: 'claude', window: '5h', usedPercent: 100, resetsAt: RESET}],
    });
    t.like(await box.json('limit', '-t', '%6'), {resetsAt: RESET, plan: 'continue'});
    t.like(await box.json('queue', '-t', '%6'), [{text: 'on the day', at: '2999-01-02T12:00:00.000Z'}]);
  },
);

since('0.2.0', "a review's comments, and how far it had got, come back", async (t, box, open) => {
  await open();
  await box.reaches('%3', 'idle');
  t.like(await box.json('review', 'comments', '-t', '%3'), [{path: 'a.txt', text: 'why second?'}]);
  t.like((await box.json('review', '-t', '%3')).files, [{path: 'a.txt'}]);
  t.deepEqual((await box.json('review', '-t', '%3', '--scope', 'new')).files, []);
});

since('0.2.0', "a closed conversation's setup and an imported record come back", async (t, box, open) => {
  await open();
  const history = await box.json('history', '--all');
  const titled = wanted => history.find(({title}) => title === wanted);
  t.like(titled('daisy'), {agent: 'claude', turns: 0});
  await box.run('resume', '-d', titled('cedar').id);
  const {id} = (await box.json('list')).at(-1);
  t.regex(await argumentsOf(box, id), /--model haiku/);
  await box.captured(id, 'earlier: cedar');
});

since(
  '0.2.0',
  'a discarded worktree can be recovered, and what is known of worktrees is kept',
  async (t, box, open) => {
    const {trusted, worktreeNumbers} = stateOf(box);
    const [former] = Object.keys(worktreeNumbers);
    // A worktree is recovered to where it was, which is outside this sandbox.
    const record = box.files(box.path('.git/reprise')).find(path => path.endsWith('/record.json'));
    const path = join(box.home, 'side');
    writeFileSync(record, JSON.stringify({...JSON.parse(read(record)), path}));
    await open();
    await box.run('history');
    t.like(await box.json('worktree', '--removed'), [{branch: 'side', how: 'discarded', path}]);
    await box.run('worktree', 'recover');
    t.like(await box.json('worktree'), [{branch: 'side', base: 'main', path, changed: 1}]);
    t.is(read(join(path, 'draft.txt')), 'not committed\n');

    // These go by paths in the home that made the fixture, so no command shows them here.
    await box.run('history');
    await box.run('kill-server');
    const state = stateOf(box);
    t.like(state, {trusted, worktreeNumbers});
    const sealer = await Sealer.create(read(join(box.home, '.local/share/reprise/key')));
    const [seen] = JSON.parse(
      sealer.open(Buffer.from(state.worktrees[sealer.keyId], 'base64'), 'worktrees words'),
    );
    t.deepEqual(
      JSON.parse(seen)
        .map(({folder}) => folder)
        .sort(),
      [former, path].sort(),
    );
  },
);

since(
  '0.2.0',
  "the sidebar, a tab's icon, the recent projects and a host's last rows come back",
  async (t, box, open) => {
    const {recent} = stateOf(box);
    const terminal = await open();
    await terminal.shows('far away');
    t.like(
      (await box.json('overview')).find(({host}) => host === 'box'),
      {agent: 'claude', status: 'done', task: 'far away'},
    );
    t.regex(terminal.bar, /\* marks/);
    await box.run('kill-server');
    t.deepEqual(stateOf(box).recent.slice(-1), recent);
  },
);
