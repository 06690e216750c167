/** Which conversations are a project's, and which one a word names. */
import {Failure} from '../../../base/failure.js';
import type {Summary} from '../../../base/turn.js';
import {repositoryOf} from '../../../git/worktrees/on-disk.js';
import {addressOf} from '../../../mux/commands/targets.js';
import {type Found, readable} from '../found.js';
import type {Membership} from '../worktrees.js';
import type {ConversationCall} from './call.js';

/** Returns a look-up that gives nothing for a conversation of another repository. With `complete`, `all` is every conversation. */
export function inProject(
  call: ConversationCall,
  all: readonly Summary[],
  {complete = false} = {},
): (summary: Summary) => Membership | undefined {
  const {project} = addressOf(call);
  const own = repositoryOf(project);
  const survey = call.catalog.worktrees.survey([project, ...all.map(({cwd}) => cwd)], {complete});
  return ({cwd, updated}) => {
    // `updated` is cut to whole milliseconds, and is compared with files' times, which are finer.
    const membership = survey(cwd, Date.parse(updated) + 1);
    return membership?.repository === own ? membership : undefined;
  };
}

async function latest(call: ConversationCall): Promise<Found> {
  const all = [...(await call.catalog.each(call.client))];
  const membership = inProject(
    call,
    all.map(({summary}) => summary),
  );
  const own = all.filter(({summary}) => membership(summary));
  const [newest] = own;
  if (!newest)
    throw new Failure('this project has no conversation yet; "reprise history --all" lists those of others');
  // One from a removed worktree cannot be opened where it was, and must not stand in the way of those that can.
  const chosen =
    (call.name === 'resume' && own.find(({summary}) => !membership(summary)?.isRemoved)) || newest;
  if (chosen !== newest)
    call.client.notice(
      `The latest conversation, ${newest.summary.id}, is passed over, since its worktree was removed`,
    );
  return chosen;
}

/** `last` is the project's latest. An unreadable conversation is an error, unless `evenUnreadable`. */
export async function conversationNamed(
  call: ConversationCall,
  id: string,
  {evenUnreadable = false} = {},
): Promise<Found> {
  const found = await (id === 'last' ? latest(call) : call.catalog.named(call.client, id));
  return evenUnreadable ? found : readable(found);
}
