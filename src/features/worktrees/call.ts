/** What the worktree commands share: their repository, the worktree that a word names, and their turns. */
import {Failure} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import type {Serial} from '../../base/serial.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {branchBeingRebased, type Checkout, Checkouts} from '../../git/worktrees/checkouts.js';
import {settleRemovals} from '../../git/worktrees/remove.js';
import type {Call} from '../../mux/commands/call.js';
import {addressOf, folderOf, pathOf} from '../../mux/commands/targets.js';
import {gitAccessOf} from '../../mux/git-access.js';
import {canonical} from '../../platform/paths.js';
import type {Route} from '../../protocol/routes.js';
import type {ConversationServices} from '../conversations/commands/call.js';
import type {Queues} from '../queue/queues.js';

export interface WorktreeServices extends ConversationServices {
  readonly queues: Queues;
  /** What changes a repository waits its turn here. */
  readonly serialOf: (repository: string) => Serial;
}

export type WorktreeCall<To extends Route = never> = Call<To> & WorktreeServices;

/** Runs a change in its turn, with the repository as it is by then. It is finished even if the server is told to stop. */
export function changing<Result>(
  {mux, serialOf}: WorktreeCall,
  before: Checkouts,
  {what, work}: {what: string; work: (checkouts: Checkouts) => Promise<Result>},
): Promise<Result> {
  return mux.jobs.run({what, onRestart: 'refuse', onStop: 'finish'}, () =>
    serialOf(before.repository).run(async () => work(await before.again())),
  );
}

/** Reads the repository of the caller's folder, or else of their workspace, once any removal that a crash cut short is settled. */
export async function checkoutsOf(call: WorktreeCall): Promise<Checkouts> {
  const folder = [folderOf(call), addressOf(call).project].find(each => isWorkTreeTop(projectOf(each)));
  const checkouts = await Checkouts.read(folder ?? folderOf(call), gitAccessOf(call));
  const serial = call.serialOf(checkouts.repository);
  const hasSettled = !serial.isBusy && (await serial.run(() => settleRemovals(checkouts)));
  return hasSettled ? checkouts.again() : checkouts;
}

/** `word` is a branch or a folder. */
export function worktreeNamed(call: Call, checkouts: Checkouts, word: string): Checkout {
  const found =
    checkouts.holding(word) ??
    checkouts.all.find(each => branchBeingRebased(each) === word) ??
    checkouts.at(canonical(pathOf(call, word)));
  if (found?.isMain) throw new Failure(`${word} is the project's own work tree, and no worktree to remove`);
  if (found) return found;
  const hint = didYouMean(
    word,
    checkouts.linked.flatMap(({branch}) => branch ?? []),
  );
  throw new Failure(`there is no worktree "${word}"${hint || '; "reprise worktree" lists them'}`);
}
