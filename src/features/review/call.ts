/** Works out whose work a review command is about. */
import {existsSync} from 'node:fs';
import {basename, dirname, join, relative, resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import {isWithin} from '../../git/snapshots/names.js';
import type {Call} from '../../mux/commands/call.js';
import {pathOf} from '../../mux/commands/targets.js';
import type {Pane} from '../../mux/pane/pane.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {usageError} from '../../protocol/parse-command.js';
import type {Route} from '../../protocol/routes.js';
import type {CheckpointServices} from '../checkpoints/commands/call.js';
import {type Focus, focusOf} from '../checkpoints/commands/targets.js';
import type {Queues} from '../queue/queues.js';

export interface ReviewServices extends CheckpointServices {
  readonly queues: Queues;
}

export type ReviewCall<To extends Route = never> = Call<To> & ReviewServices;

/** A call of any review command, with the options that they share. */
export type AnyReviewCall = ReviewCall & Pick<ReviewCall<'review'>, 'flags'>;

/** The one agent that works in a folder, or the one that does so in the tab of `near`. */
function agentIn({mux, checkpoints}: ReviewCall, root: string, near: Pane | undefined): Pane | undefined {
  // With no repository, nothing but the agent's own folder says where the project's top is.
  const holds = (folder: string): boolean =>
    folder === root || (!isWorkTreeTop(root) && isWithin(folder, root));
  const agents = mux.panes.filter(
    pane => pane.record.agent !== undefined && holds(checkpoints.folderOf(pane).root),
  );
  const workspace = near && mux.workspaceWith(near);
  const beside = workspace?.panesIn(workspace.tabOf(near?.id ?? '')).filter(pane => agents.includes(pane));
  return [beside ?? [], agents].find(panes => panes.length === 1)?.[0];
}

/** From a shell with no target, the pane is that of the agent which works in the same folder, if it is clear which. */
export async function subjectOf(call: AnyReviewCall): Promise<Focus & {isAgentMeant: boolean}> {
  const own = await focusOf(call);
  const isAgentMeant = own.conversation !== undefined;
  const agent =
    isAgentMeant || call.flags.target !== undefined ? undefined : agentIn(call, own.folder.root, own.pane);
  return {
    ...(agent ? await focusOf({...call, flags: {...call.flags, target: agent.id}}) : own),
    isAgentMeant,
  };
}

export function paneIn({pane, folder}: Focus): Pane {
  if (pane) return pane.checkOpen();
  throw new Failure(
    `comments belong to a pane, and none is known for ${abbreviateHome(folder.root)}; give one with -t`,
  );
}

/**
 * Returns a file's path from `root`. It is looked for from the caller's folder, and then from `root`, as a review
 * prints it. The file itself may be a symlink, which is not followed.
 */
export function pathUnder(call: Call, root: string, given: string): string {
  const typed = pathOf(call, given);
  const [near, far] = [join(canonical(dirname(typed)), basename(typed)), resolve(root, given)];
  const isNear = given.startsWith('/') || (isWithin(root, near) && (existsSync(near) || !existsSync(far)));
  return relative(root, isNear ? near : far);
}

/** Reads `FILE:LINE` or `FILE:FIRST-LAST`. */
export function parsePlace(word: string): {file: string; first: number; last: number} {
  const [, file, first, last = first] = /^(.+):(\d{1,9})(?:-(\d{1,9}))?$/s.exec(word) ?? [];
  if (file === undefined || Number(first) < 1 || Number(last) < Number(first))
    throw usageError('review', `expected FILE:LINE or FILE:FIRST-LAST, not "${word}"`);
  return {file, first: Number(first), last: Number(last)};
}
