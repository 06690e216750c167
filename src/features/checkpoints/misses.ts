/** Which of the changes to what snapshots leave out are a turn's own. */
import {dirname} from 'node:path';
import type {Interval} from '../../base/turn.js';
import {inBatches, statsOf} from '../../git/snapshots/disk.js';
import {absoluteOf, onDisk, pathFrom, textOf} from '../../git/snapshots/names.js';
import {authorOf, type Call, CLOCK_LAG_MS, type Evidence} from './authorship.js';
import {groupByFolder, type Survey, whyLeftOut, worktreeAround} from './left-out.js';
import type {Miss} from './records.js';

/** `before` is missing after a crash, and a deleted file is then known only if a call names it. */
interface Surveys {
  before: Survey | undefined;
  now: Survey;
}

/** Returns a file's time of change, or its folder's if it is gone, and undefined for a folder, a device or a socket. */
async function timeOf(root: string, path: string): Promise<{at: number; isGone: boolean} | undefined> {
  const stats = await statsOf(onDisk(root, path));
  if (stats) return stats.isFile() || stats.isSymbolicLink() ? {at: stats.ctimeMs, isGone: false} : undefined;
  const folder = await statsOf(onDisk(root, dirname(path)));
  return {at: folder?.ctimeMs ?? 0, isGone: true};
}

/** When each file changed, of those that were surveyed and those that a command's text names. */
async function changeTimes(
  root: string,
  {before, now}: Surveys,
  {calls, period}: {calls: readonly Call[]; period: Interval},
): Promise<Map<string, number>> {
  const times = new Map(now.times);
  const lost = new Set([...(before?.times.keys() ?? [])].filter(path => !now.times.has(path)));
  const written = new Set(calls.flatMap(({written = []}) => written));
  const removed = new Set(calls.flatMap(({removed = []}) => removed));
  const asked = [...new Set([...lost, ...written, ...calls.flatMap(({named = []}) => named)])];
  const found = await inBatches(asked, path => timeOf(root, path));
  for (const [index, path] of asked.entries()) {
    const {at, isGone} = found[index] ?? {};
    // A word that names no file may be any of the command's text, which is not to be stored.
    if (at === undefined || (isGone && !lost.has(path) && !removed.has(path))) continue;
    if (isGone && lost.has(path)) times.set(path, Math.min(Math.max(at, period.from), period.to));
    // A later change hides the time of one that the command's text shows.
    else if (written.has(path)) times.set(path, Math.min(at, period.to));
    else times.set(path, at);
  }
  return times;
}

export async function missesOf(
  root: string,
  surveys: Surveys,
  {evidence, period}: {evidence: Evidence; period: Interval},
): Promise<Miss[]> {
  const {from: since, to: time} = period;
  const known = {tops: new Map([...(surveys.before?.tops ?? []), ...surveys.now.tops])};
  const calls = (evidence.tools ?? []).filter(({from, to}) => from <= time && to >= since);
  const authors = new Map<string, Miss['by']>();
  for (const [path, at] of await changeTimes(root, surveys, {calls, period})) {
    if (at < since - CLOCK_LAG_MS || at > time + 1) continue;
    // Only a file's last change has a time, so one that follows a command may hide the command's own.
    const by = authorOf({path, from: null, to: null, since, time, at, exact: false}, evidence);
    if (by !== 'other') authors.set(path, by === 'probable' ? by : 'unclear');
  }
  // A call that was held while the agent's move to a worktree was recorded belongs to the turn's part there.
  const made = calls.filter(({to, background}) => background ?? to <= time);
  for (const folder of new Set(made.flatMap(({folders = []}) => folders))) {
    const worktree = worktreeAround(root, textOf(absoluteOf(root, folder)));
    if (worktree !== undefined) authors.set(`${pathFrom(root, worktree)}/`, 'unclear');
  }
  for (const path of made.flatMap(({paths}) => paths)) authors.set(path, 'named');
  const misses = [...authors].flatMap(([path, by]) => {
    const why = whyLeftOut(root, known, path);
    return why ? {path, why, by, time} : [];
  });
  return groupByFolder(known, misses);
}

/** Lists the left-out files that anyone changed after a time. A file that was deleted leaves no time to go by. */
export function changedSince(root: string, now: Survey, since: number): Miss[] {
  const misses = [...now.times].flatMap(([path, time]) => {
    const why = time > since && whyLeftOut(root, now, path);
    return why ? {path, why, by: 'unclear' as const, time} : [];
  });
  return groupByFolder(now, misses);
}
