/** Each worktree has a number of its own, from 1 up and across all projects, from which its servers can pick their ports. */
import {projectOf} from '../../git/project.js';
import {linkedRepository} from '../../git/worktrees/on-disk.js';
import type {Store} from '../store.js';

/** Returns undefined for a folder that is in no linked worktree. The number of one that has gone is given out again. */
export function worktreeNumber(store: Store, folder: string): number | undefined {
  const top = projectOf(folder);
  if (linkedRepository(top) === undefined) return undefined;
  const known = store.state.worktreeNumbers ?? {};
  if (known[top] !== undefined) return known[top];
  const living = Object.entries(known).filter(([path]) => linkedRepository(path) !== undefined);
  let number = 1;
  while (living.some(([, taken]) => taken === number)) number++;
  store.update(store.state, {worktreeNumbers: {...Object.fromEntries(living), [top]: number}});
  return number;
}
