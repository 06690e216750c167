/** Makes the two trees whose difference is some of a conversation's changes, and nobody else's. */
import {writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import type {Git} from '../../git/git.js';
import type {Scratch} from '../../git/scratch.js';
import {saveCopies} from '../../git/snapshots/copies.js';
import {inBatches, statsOf} from '../../git/snapshots/disk.js';
import {bytesOf, fewNames, onDisk} from '../../git/snapshots/names.js';
import {MODES, modeOf, objectOf, type Repository, type Version} from '../../git/snapshots/repository.js';
import {diffTrees, MOST_TEXT_BYTES, treeOf} from '../../git/tree-diff.js';
import {parseHunks} from '../../protocol/review/hunks.js';
import {type Change, groupBy} from '../checkpoints/records.js';
import {type Separated, type Step, stepsOf, withoutOwnChanges} from './weave.js';

export interface Trees {
  trees: [string, string];
  /** What is to be said of a file, by its path. One that the trees lack is listed all the same. */
  notes: Map<string, string>;
  /** What is to be said of the whole. */
  remarks: string[];
}

interface Shared {
  path: string;
  /** The conversation renamed it from this. */
  oldPath?: string;
  steps: Step[];
}

interface Sides {
  path: string;
  from: Version;
  to: Version;
}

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
  files: readonly Shared[],
): Promise<(Sides & {note?: string})[]> {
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
  const woven: (Separated | undefined)[] = [];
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
    woven.map(each => each?.old ?? ''),
  );
  return files.map(({path, steps: all}, file) => {
    const {
      old,
      steps: taken = all.findLastIndex(({isOwn}) => isOwn) + 1,
      isMixed = old === undefined,
    } = woven[file] ?? {};
    const steps = all.slice(0, taken);
    const [from = null, to = null] = [steps[0]?.from, steps.at(-1)?.to];
    const note =
      taken < all.length
        ? 'changed since by someone else'
        : isMixed
          ? "with someone else's edits to these lines"
          : undefined;
    if (old === undefined) return {path, from, to, note};
    const theirs = steps.findLast(step => !step.isOwn && modeOf(step.from) !== modeOf(step.to));
    const mode = modeOf(theirs?.to ?? from ?? to);
    return {path, to, note, from: from === null && old === '' ? null : `${mode} ${ids[file] ?? ''}`};
  });
}

/** A file that the conversation renamed, and that someone has edited since, has its history under both names. */
async function joinRenames(
  scratch: Scratch,
  plain: readonly Sides[],
  shared: readonly Shared[],
): Promise<Shared[]> {
  const deleted = plain.filter(({to}) => to === null);
  const created = shared.flatMap(({path, steps: [first]}) => (first?.from === null ? {...first, path} : []));
  const diffs =
    deleted.length > 0 && created.length > 0
      ? await diffTrees(scratch.git, await treesOf(scratch, [...deleted, ...created], 'renames'))
      : [];
  return shared.map(file => {
    const {oldPath, from = null} = diffs.find(({path}) => path === file.path) ?? {};
    return oldPath === undefined
      ? file
      : {...file, oldPath, steps: file.steps.map((step, at) => (at === 0 ? {...step, from} : step))};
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
  const [byPath, allByPath] = [groupBy(wanted, ({path}) => path), groupBy(all, ({path}) => path)];
  const lasts = [...byPath.keys()].flatMap(path => allByPath.get(path)?.at(-1) ?? []);
  const current = await currentVersions(repository, lasts);
  const named = [...byPath.keys()].flatMap(path => [
    ...(allByPath.get(path) ?? []),
    ...(byPath.get(path) ?? []),
  ]);
  const versions = [...named.flatMap(({from, to}) => [from, to]), ...current.values()];
  const held = await repository.holding(versions.flatMap(version => (version ? objectOf(version) : [])));
  const isHeld = (version: Version): boolean => version === null || held.has(objectOf(version));
  const notes = new Map<string, string>();
  const [plain, shared] = [[] as Sides[], [] as Shared[]];
  const gone: string[] = [];
  for (const [path, changes] of byPath) {
    // What a file held between two tool calls is not kept, so a look in the middle of a turn is taken from further back.
    const earlier = allByPath.get(path)?.filter(({time}) => time < (changes[0]?.time ?? 0)) ?? [];
    for (let before; !isHeld(changes[0]?.from ?? null) && (before = earlier.pop());) changes.unshift(before);
    const now = current.get(path);
    const steps = stepsOf(changes, isHistory ? undefined : now);
    const [first, last] = [steps[0], steps.at(-1)];
    if (!first && now === null && changes[0]?.from) gone.push(path);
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
  const joined = await joinRenames(scratch, plain, shared);
  const apart = (await separated(repository, scratch, joined)).flatMap(
    ({path, from, to, note}, at): Sides[] => {
      const {oldPath = path} = joined[at] ?? {};
      if (from === to && oldPath === path) notes.delete(path);
      else if (note !== undefined) notes.set(path, note);
      return oldPath === path
        ? [{path, from, to}]
        : [
            {path: oldPath, from, to: null},
            {path, from: null, to},
          ];
    },
  );
  const remarks =
    gone.length > 0
      ? [`Someone else has since deleted or moved ${fewNames(gone)}; each turn still shows its changes`]
      : [];
  // Of two entries for one path, git takes the later.
  return {trees: await treesOf(scratch, [...plain, ...apart], 'files'), notes, remarks};
}
