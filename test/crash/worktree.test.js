// kill -9 in the middle of a land or a discard.
import {existsSync, readdirSync, renameSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import fc from 'fast-check';
import {wrapGit} from '../support/gated-git.js';
import {RepositorySandbox} from '../support/repository-sandbox.js';
import {killFamily} from '../support/sandbox.js';
import {allEnd, killAlone, Operation} from './processes.js';
import {killAtEach} from './rounds.js';

/** Git hangs before or after the first run whose words match a pattern. A hook and a filter hang in the midst of one. */
const HANG = 'touch ~/hung; exec sleep 600';
const MOMENTS = {
  'in a hook': 'hook',
  'after the commit': 'after commit --quiet*',
  'before the base moves': 'before merge --quiet*',
  'among the files of the base': 'filter',
  'after the base has moved': 'after merge --quiet*',
  'before any file is kept': 'before *hash-object*',
  'with all kept, and nothing removed': 'before worktree remove*',
  'with its folder renamed': 'before worktree remove*',
  'before its branch goes': 'before branch --quiet*',
  'after its branch has gone': 'after branch --quiet*',
  'in its recovery': 'after worktree add*',
};
const [LANDING, REMOVING] = [Object.keys(MOMENTS).slice(0, 5), Object.keys(MOMENTS).slice(5)];

function setUp(t) {
  const box = new RepositorySandbox(t, {
    files: {'.gitattributes': 'slow.txt filter=slow\n', 'mine.txt': 'old\n'},
  });
  wrapGit(
    box,
    `[ -e ~/moment ] && read -r when pattern < ~/moment || exec "$git" "$@"
case "$when $*" in
  "before "$pattern) ${HANG} ;;
  "after "$pattern) "$git" "$@"; ${HANG} ;;
esac`,
  );
  box.hook('pre-commit', `if grep -qs hook ~/moment; then ${HANG}; fi`);
  box.git(
    'config',
    'filter.slow.smudge',
    `if grep -qs filter ~/moment && [ "$PWD" = ~/shop ]; then ${HANG}; fi; cat`,
  );
  box.writeAll({'mine.txt': 'uncommitted in the base\n'});
  return box;
}

/** Resolves to the worktree, and to the text of each file that holds some of its work. */
async function atWork(box, name) {
  await box.run('-d');
  const {path} = await box.worktree(name);
  const files = ['a.txt', `${name}.txt`, 'slow.txt', 'z/new.txt', '.env'];
  const work = Object.fromEntries(files.map(file => [file, `${name} in ${file}`]));
  box.commit({'a.txt': `${work['a.txt']}\n`}, `Work of ${name}`, path);
  for (const file of files.slice(1)) box.write(join(path, file), `${work[file]}\n`);
  box.write('b.txt', `${name}\n`);
  box.git('commit', '-qm', 'The base moves on', 'b.txt');
  return {path, work};
}

const textsIn = (box, folder, work) =>
  Object.fromEntries(Object.keys(work).map(file => [file, box.read(join(folder, file))]));

/** `withGit` kills all that the server had started too, as a power cut would. */
async function killAt(t, box, {moment, withGit, path}, words) {
  box.write('../moment', `${MOMENTS[moment]}\n`);
  const command = new Operation(box.attempt('worktree', ...words, '--yes'));
  await command.reaches(() => existsSync(box.path('../hung')));
  await (withGit ? killFamily(box.serverPid) : allEnd(await killAlone(box.serverPid)));
  t.is((await command.ended()).status, 1);
  for (const mark of ['moment', 'hung']) rmSync(box.path(`../${mark}`));
  // No git runs between the last write of the archive and the rename, so a kill there is staged by renaming back.
  if (moment === 'with all kept, and nothing removed')
    renameSync(
      join(
        dirname(path),
        readdirSync(dirname(path)).find(name => name.startsWith('.reprise-removing')),
      ),
      path,
    );
  // Git that is killed outright leaves its lock, and tells the user to remove it.
  if (withGit && moment === 'among the files of the base') rmSync(box.path('.git/index.lock'));
}

/** The worktree is either still there or can be recovered, and either way has all its work. */
async function findWork(t, box, {name, path, work}) {
  const isThere = (await box.listing(name)) !== undefined;
  t.is(
    (await box.json('worktree', '--removed')).some(({branch}) => branch === name),
    !isThere,
  );
  box.git('gc', '-q', '--prune=now');
  if (!isThere) await box.run('worktree', 'recover', name);
  t.deepEqual(textsIn(box, path, work), work);
  t.regex(box.git('log', '--format=%s', name), new RegExp(`^Work of ${name}$`, 'm'));
  t.deepEqual(readdirSync(dirname(path)), [name]);
}

killAtEach('a killed land loses nothing, and the next one finishes it', {
  moments: [...LANDING, 'with its folder renamed'],
  details: fc.record({withGit: fc.boolean(), squash: fc.boolean()}),
  share: 0.25,
  setUp,
  async play(t, box, {moment, name, withGit, squash}) {
    const {path, work} = await atWork(box, name);
    const words = ['land', name, ...(squash ? ['--squash'] : [])];
    await killAt(t, box, {moment, withGit, path}, words);
    await findWork(t, box, {name, path, work});

    await box.run('worktree', ...words, '--yes');
    t.deepEqual(textsIn(box, box.project, work), {...work, '.env': undefined});
    t.is(box.state().status, ' M mine.txt');
    t.is(box.read('mine.txt'), 'uncommitted in the base');
    return moment;
  },
});

killAtEach('a killed discard leaves the worktree whole or recoverable', {
  moments: REMOVING,
  details: fc.record({withGit: fc.boolean()}),
  share: 0.25,
  setUp,
  async play(t, box, {moment, name, withGit}) {
    const {path, work} = await atWork(box, name);
    const before = box.state(path);
    const isRecovery = moment === 'in its recovery';
    if (isRecovery) await box.run('worktree', 'discard', name, '--yes');
    await killAt(t, box, {moment, withGit, path}, [isRecovery ? 'recover' : 'discard', name]);
    await findWork(t, box, {name, path, work});
    t.deepEqual(box.state(path), before);

    await box.run('worktree', 'discard', name, '--yes');
    return moment;
  },
});
