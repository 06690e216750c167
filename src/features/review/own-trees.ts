/** Makes the two trees whose difference is some of a conversation's changes, and nobody else's. */
import {writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import type {Git} from '../../git/git.js';
import type {Scratch} from '../../git/scratch.js';
import {saveCopies} from '../../git/snapshots/copies.js';
import {inBatches, statsOf} from '../../git/snapshots/disk.js';
import {bytesOf, onDisk} from '../../git/snapshots/names.js';
import {MODES, objectOf, type Repository, type Version} from '../../git/snapshots/repository.js';
import {diffTrees, MOST_TEXT_BYTES, treeOf} from '../../git/tree-diff.js';
import {parseHunks} from '../../protocol/review/hunks.js';
import {type Change, groupBy} from '../checkpoints/records.js';
import {type Step, stepsOf, withoutOwnChanges} from './weave.js';

export interface Trees {
  trees: [string, string];
  /** What is to be said of a file, by its path. One that the trees lack is listed all the same. */
  notes: Map<string, string>;
}

interface Sides {
  path: string;
  from: Version;
  to: Version;
}

const modeOf = (version: Version): string | undefined => version?.split(' ')[0];

/** The version that each file has now. A file that has not been touched since its last change is not read. */
async function currentVersions(
  repository: Repository,
  last: readonly Change[],
): Promise<Map<string, Version>> {
  const touched = await inBatches(last, async ({path, to, time}) => {
    const stats = await statsOf(onDisk(repository.root, path));
    return (stats ? to !== null && stats.ctimeMs <= time : to === null) ? [] : path;
  });
  const copies = await saveCopies(repository, touched.flat(), MOST_TEXT_BYTES);
  return new Map(
    last.map(({path, to}) => {
      const copy = copies.get(path);
      return [
        path,
        typeof copy === 'object' ? copy.version : copy === 'absent' || copy === 'folder' ? null : to,
      ];
    }),
  );
}

/** Each tree needs an index of its own, and has its number for that. */
const treesOf = (
  {git, index}: Scratch,
  files: readonly Sides[],
  round: string,
): Promise<[string, string]> => {
  const tree = (side: 'from' | 'to'): Promise<string> =>
    treeOf(
      git.with({env: {GIT_INDEX_FILE: `${index}-${round}-${side}`}}),
      files.map(file => ({path: file.path, version: file[side]})),
    );
  return Promise.all([tree('from'), tree('to')]);
};

async function storeTexts(git: Git, folder: string, texts: readonly string[]): Promise<string[]> {
  const files = texts.map((_, at) => join(folder, `text-${at}`));
  await inBatches([...files.entries()], ([at, file]) => writeFile(file, texts[at] ?? '', 'latin1'));
  const input = files.map(file => `${bytesOf(file)}\n`).join('');
  return (await git.text(['hash-object', '-w', '--no-filters', '--stdin-paths'], {input})).split('\n');
}

/** For files that others changed too. Git finds the lines of every step of every file in one run. */
async function separated(
  repository: Repository,
  scratch: Scratch,
  files: readonly {path: string; steps: Step[]}[],
): Promise<Sides[]> {
  if (files.length === 0) return [];
  const numbered = files.flatMap(({steps}, file) =>
    steps.map((step, at) => ({...step, path: `${file}.${at}`})),
  );
  const diffs = await diffTrees(scratch.git, await treesOf(scratch, numbered, 'steps'), {
    context: 0,
    renames: false,
  });
  const diffOf = new Map(diffs.map(diff => [diff.path, diff]));
  const contents = repository.contents(files.flatMap(({steps}) => steps[0]?.from ?? []));
  const woven: (string | undefined)[] = [];
  for (const [file, {steps}] of files.entries()) {
    const start = steps[0]?.from ? (await contents.next()).value : undefined;
    const own = steps.map(({isOwn}, at) => ({isOwn, diff: diffOf.get(`${file}.${at}`)}));
    const isText = own.every(({diff}) => !diff || (!diff.isBinary && diff.hunks !== undefined));
    const isPlain = steps.every(({from, to}) => modeOf(from) !== MODES.link && modeOf(to) !== MODES.link);
    const parsed = own.map(({isOwn, diff}) => ({isOwn, hunks: parseHunks(diff?.hunks ?? '')}));
    woven.push(isText && isPlain ? withoutOwnChanges(start?.toString('latin1') ?? '', parsed) : undefined);
  }
  await contents.return(undefined);
  const ids = await storeTexts(
    scratch.git,
    scratch.folder,
    woven.map(text => text ?? ''),
  );
  return files.map(({path, steps}, file) => {
    const [from = null, text] = [steps[0]?.from, woven[file]];
    if (text === undefined) return {path, from, to: steps.findLast(({isOwn}) => isOwn)?.to ?? null};
    const theirs = steps.findLast(step => !step.isOwn && modeOf(step.from) !== modeOf(step.to));
    const to = steps.at(-1)?.to ?? null;
    const mode = modeOf(theirs?.to ?? from ?? to) ?? MODES.plain;
    return {path, to, from: from === null && text === '' ? null : `${mode} ${ids[file] ?? ''}`};
  });
}

function doubtAbout(changes: readonly Change[]): string | undefined {
  if (changes.some(({by, mixed}) => by === 'both' || mixed)) return 'someone else edited it at the same time';
  return changes.some(({by}) => by === 'unclear') ? "may be someone else's change" : undefined;
}

/**
 * `all` are the conversation's changes in this folder, and `wanted` those to show. With `isHistory` they are shown as
 * they were made. Otherwise they are shown in the files as those are now, less any that have been undone since.
 */
export async function ownTrees(
  repository: Repository,
  scratch: Scratch,
  {all, wanted, isHistory}: {all: readonly Change[]; wanted: readonly Change[]; isHistory: boolean},
): Promise<Trees> {
  const isHeld = (version: Version): boolean => version === null || repository.has(objectOf(version));
  const [byPath, allByPath] = [groupBy(wanted, ({path}) => path), groupBy(all, ({path}) => path)];
  const lasts = [...byPath.keys()].flatMap(path => allByPath.get(path)?.at(-1) ?? []);
  const current = await currentVersions(repository, lasts);
  const notes = new Map<string, string>();
  const [plain, shared] = [[] as Sides[], [] as {path: string; steps: Step[]}[]];
  for (const [path, changes] of byPath) {
    // What a file held between two tool calls is not kept, so a look in the middle of a turn is taken from further back.
    const earlier = allByPath.get(path)?.filter(({time}) => time < (changes[0]?.time ?? 0)) ?? [];
    for (let before; !isHeld(changes[0]?.from ?? null) && (before = earlier.pop());) changes.unshift(before);
    const now = current.get(path);
    const steps = stepsOf(changes, isHistory ? undefined : now);
    const [first, last] = [steps[0], steps.at(-1)];
    if (!first || !last || (steps.length === 1 && first.from === first.to)) continue;
    const since =
      !isHistory || now === last.to ? undefined : now === first.from ? 'taken back since' : 'changed since';
    const isWhole = steps.every(({from, to}) => isHeld(from) && isHeld(to));
    const note = isWhole
      ? [doubtAbout(changes), since].filter(Boolean).join('; ')
      : 'its earlier content is no longer kept';
    if (note) notes.set(path, note);
    if (isWhole && steps.length > 1) shared.push({path, steps});
    else if (isWhole) plain.push({path, from: first.from, to: first.to});
  }
  const apart = await separated(repository, scratch, shared);
  for (const {path, from, to} of apart) if (from === to) notes.delete(path);
  return {trees: await treesOf(scratch, [...plain, ...apart], 'files'), notes};
}
