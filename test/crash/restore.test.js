// kill -9 in the middle of a restore.
import {createHash} from 'node:crypto';
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import {basename, dirname, relative} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import fc from 'fast-check';
import {Sandbox} from '../support/sandbox.js';
import {allEnd, comeBack, killAlone, Operation} from './processes.js';
import {killAtEach} from './rounds.js';
import {StallingGit} from './stalling-git.js';

const FILES = 90;
const DRAFT = /^\.reprise-.*\.tmp$/;

/** A restore reads the files' contents twice: to check them, and then, after its deletions, to write them. */
const STALLS = {
  checking: {reading: 1, held: 1},
  deleted: {reading: 2},
  writing: {reading: 2, held: 2},
  ending: {reading: 2, held: 1},
};

const pathOf = number => `d${number % 7}/${number % 3 ? '' : 'deep/'}f${number}`;

const file = fc.record({
  type: fc.constantFrom('plain', 'plain', 'plain', 'executable', 'link', 'absent'),
  lines: fc.integer({min: 1, max: 20_000}),
});
const files = fc.array(file, {minLength: FILES, maxLength: FILES});

/** Replaces the project's files. Every one has the label in it, so no two versions are alike. */
function fill(box, label, contents) {
  for (const name of readdirSync(box.project)) rmSync(box.path(name), {recursive: true});
  for (const [number, {type, lines}] of contents.entries()) {
    const path = box.path(pathOf(number));
    if (type === 'link') {
      mkdirSync(dirname(path), {recursive: true});
      symlinkSync(label, path);
    } else if (type !== 'absent')
      chmodSync(box.write(path, `${label} ${number}\n`.repeat(lines)), type === 'plain' ? 0o644 : 0o755);
  }
}

/** Undefined for a path with no file. */
function versionOf(path) {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return undefined;
    if (stats.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
    return `${stats.mode & 0o100 ? 'executable' : 'plain'} ${createHash('md5').update(readFileSync(path)).digest('hex')}`;
  } catch (error) {
    if (['ENOENT', 'EINVAL'].includes(error.code)) return undefined; // The restore replaced it meanwhile.
    throw error;
  }
}

const treeOf = box =>
  Object.fromEntries(
    box
      .files(box.project, {folders: true})
      .map(path => [relative(box.project, path), versionOf(path)])
      .filter(([, version]) => version),
  );

async function play(t, {box, git}, {moment, name, saved, current, step, nth, finishes}) {
  fill(box, `${name}-saved`, saved);
  await box.run('checkpoint', name);
  const wanted = treeOf(box);
  fill(box, `${name}-current`, current);
  const before = treeOf(box);

  const written = Object.keys(wanted);
  git.stall(STALLS[moment] ?? {step});
  const restore = ['restore', name, '--all', '--yes'];
  const restoring = new Operation(box.attempt(...restore));
  const isRestored = path => versionOf(box.path(path)) === wanted[path];
  const isDue = {
    deleted: () => Object.keys(before).every(path => wanted[path] || isRestored(path)),
    writing: () => isRestored(written[nth % (written.length - STALLS.writing.held)]),
    ending: () => isRestored(written.at(-2)),
  }[moment];
  await restoring.reaches(() => (isDue ? isDue() : git.stalled));
  const readings = git.stalled?.readings;
  const left = await killAlone(box.serverPid);
  git.reset();
  t.is((await restoring.ended()).status, 1);

  const found = treeOf(box);
  const isUntouched = isDeepStrictEqual(found, before);
  const unwritten = written.filter(path => found[path] !== wanted[path]).length;
  const torn = Object.keys({...before, ...wanted, ...found}).filter(
    path => ![before[path], wanted[path]].includes(found[path]) && !DRAFT.test(basename(path)),
  );
  t.deepEqual(torn, [], 'each file is whole, as it was or as it was to be');
  const notices = await comeBack(t, box);
  await allEnd(left);
  t.deepEqual(treeOf(box), found, 'nothing is written after the kill');

  t.regex(notices, isUntouched ? /^$/ : /was cut short/);
  if (finishes || isUntouched) {
    await box.run(...(isUntouched ? restore : ['restore', '--finish', '--yes']));
    t.deepEqual(treeOf(box), wanted);
  }
  await box.run('restore', '--undo', '--yes');
  t.deepEqual(treeOf(box), before);

  if (isUntouched) return readings === 0 ? 'planning' : 'checking';
  return {0: 'over', 1: 'ending', [written.length]: 'deleted'}[unwritten] ?? 'writing';
}

killAtEach('a killed restore tears no file, and can be finished and undone', {
  moments: ['planning', ...Object.keys(STALLS)],
  details: fc.record({
    saved: files,
    current: files,
    step: fc.integer({min: 1, max: 4}),
    nth: fc.nat(FILES),
    finishes: fc.boolean(),
  }),
  async setUp(t) {
    const box = new Sandbox(t);
    const git = new StallingGit(box);
    await box.run('-d');
    return {box, git};
  },
  play,
});
