/**
 * Finds the changes to what snapshots leave out, so that a restore can name them. Only names and times are
 * read, never content. A path here is within the project, or else absolute; a folder's ends in a slash.
 */
import {readdir} from 'node:fs/promises';
import {dirname} from 'node:path';
import {gitFileTarget} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {inBatches, statsOf} from '../../git/snapshots/disk.js';
import {absoluteOf, foldersOf, onDisk, textOf} from '../../git/snapshots/names.js';
import {groupBy, type Miss} from './records.js';

export interface Survey {
  /** Maps the outermost files and folders that are left out to the reason. */
  tops: Map<string, Miss['why']>;
  /** When each file last changed. A folder that was too full to look into stands for all that it holds. */
  times: Map<string, number>;
}

/** These limits make a survey cost the same beside a node_modules of any size. The outer folders are read first. */
export const MOST_NAMES = 2000;
const MOST_IN_ONE_TOP = 400;
/** A folder of this size on the disk has too many names even to list. */
const LARGEST_FOLDER_BYTES = 64 * 1024;
/** If more files than this changed in one left-out folder, only the folder is named. */
const MOST_LISTED = 5;

/** The linked worktree, other than the project, that holds a folder. */
export function worktreeAround(root: string, folder: string): string | undefined {
  const top = projectOf(folder);
  // A submodule's .git is a file too, and points into "modules".
  return top !== root && /\/worktrees\/[^/]+$/.test(gitFileTarget(top) ?? '') ? top : undefined;
}

/** `own` are Reprise's own files and folders, which change all the time. */
export async function survey(
  root: string,
  {tops, own}: Pick<Survey, 'tops'> & {own: readonly string[]},
): Promise<Survey> {
  const times = new Map<string, number>();
  let spare = MOST_NAMES;
  let level = [...tops.keys()].map(top => ({path: top.replace(/\/$/, ''), share: {spare: MOST_IN_ONE_TOP}}));
  while (level.length > 0) {
    const stats = await inBatches(level, ({path}) => statsOf(onDisk(root, path)));
    const next: typeof level = [];
    for (const [at, {path, share}] of level.entries()) {
      const found = own.includes(path) ? undefined : stats[at];
      if (!found?.isDirectory()) {
        if (found) times.set(path, found.ctimeMs);
        continue;
      }
      // Another agent may be at work in a worktree, so only the time of its making is taken.
      const pointer = await statsOf(onDisk(root, `${path}/.git`));
      if (pointer?.isFile()) {
        times.set(`${path}/`, pointer.ctimeMs);
        continue;
      }
      const room = Math.min(spare, share.spare);
      const names =
        room > 0 && found.size < LARGEST_FOLDER_BYTES
          ? await readdir(onDisk(root, path), 'latin1').catch(() => undefined)
          : undefined;
      if (!names || names.length > room) times.set(`${path}/`, found.ctimeMs);
      else {
        spare -= names.length;
        share.spare -= names.length;
        next.push(...names.filter(name => name !== '.git').map(name => ({path: `${path}/${name}`, share})));
      }
    }
    level = next;
  }
  return {tops, times};
}

const topOf = ({tops}: Pick<Survey, 'tops'>, path: string): string | undefined =>
  [...foldersOf(path).map(folder => `${folder}/`), path].find(top => tops.has(top));

/** Returns undefined for a path that snapshots hold. */
export function whyLeftOut(root: string, known: Pick<Survey, 'tops'>, path: string): Miss['why'] | undefined {
  if (/(^|\/)\.git(\/|$)/.test(path)) return 'git';
  const why = known.tops.get(topOf(known, path) ?? '') ?? (path.startsWith('/') ? 'outside' : undefined);
  if (why !== 'ignored' && why !== 'outside') return why;
  const absolute = textOf(absoluteOf(root, path));
  return worktreeAround(root, path.endsWith('/') ? absolute : dirname(absolute)) === undefined
    ? why
    : 'worktree';
}

/** Lists many misses under one left-out folder as that folder. A file that an edit named is always listed by itself. */
export function groupByFolder(known: Pick<Survey, 'tops'>, misses: readonly Miss[]): Miss[] {
  const keyOf = ({by, why, path}: Miss): string =>
    by === 'named' || why === 'worktree' ? path : (topOf(known, path) ?? path);
  return [...groupBy(misses, keyOf)].flatMap(([path, group]) => {
    const surest = group.find(({by}) => by === 'probable') ?? group[0];
    return surest && group.length > MOST_LISTED ? {...surest, path} : group;
  });
}
