/** The `resume` command, and opening a conversation from history in a pane. */
import {loadTranscripts} from '../../../agents/parsing/format.js';
import {Failure} from '../../../base/failure.js';
import type {Handle} from '../../../base/handle.js';
import {type Handlers, showWorkspace} from '../../../mux/commands/call.js';
import {addressOf, folderOf} from '../../../mux/commands/targets.js';
import {checkStarted} from '../../../mux/launch/unstarted.js';
import {addTabs, lonePane} from '../../../mux/new-panes.js';
import {openWorkspace} from '../../../mux/opening.js';
import type {Pane} from '../../../mux/pane/pane.js';
import type {Workspace} from '../../../mux/workspace.js';
import {abbreviateHome, isFolder} from '../../../platform/paths.js';
import {usageError} from '../../../protocol/parse-command.js';
import type {Resumed} from '../../../protocol/results/conversations.js';
import type {Goal} from '../../../protocol/results/steering.js';
import {goalInFlags} from '../../goals/feature.js';
import {annotationOf} from '../annotations.js';
import {type Found, handleOf, type Reopenable} from '../found.js';
import type {ConversationCall, ConversationServices} from './call.js';
import {conversationNamed, inProject} from './conversation-names.js';
import {answerPrompt} from './headless-turn.js';
import {listHistory} from './history.js';
import {checkFree, FolderLost, paneFor, paneWith, reopenable} from './reopening.js';

type Resuming = ConversationCall<'resume'>;

function importedGoal({mux, goals}: Resuming, {agentStore, summary}: Found): Goal | undefined {
  const goal = annotationOf(mux.store, summary.id)?.imported?.goal;
  return goal && goals.obstacle(agentStore.agent) === undefined ? goal : undefined;
}

/** A pane that waits for its setup is relaunched in the caller's environment, unless that would end a program of the user's. */
function waitsForSetup({id, launcher, program, caption}: Pane, caller: string | undefined): boolean {
  if (launcher.choice) return launcher.choice.question.differences.length > 0;
  return program?.plan.runs === 'stand-in' && !program.watch && (id === caller || !caption.foreground);
}

/** A branch of one of the project's conversations whose folder is lost, as a removed worktree's is, goes on in the project. */
async function branchInProject(call: Resuming, lost: unknown): Promise<[Reopenable, Handle]> {
  if (!(lost instanceof FolderLost)) throw lost;
  const {found, obstacle} = lost;
  const {project} = addressOf(call);
  const {moves} = await loadTranscripts(found.agentStore.agent);
  const {summary} = found;
  if (!moves || summary.unreadable !== null || !isFolder(project) || !inProject(call, [summary])(summary))
    throw lost;
  if (!call.flags.fork)
    throw new Failure(
      `${lost.message}; bring it back, or continue as a branch in ${abbreviateHome(project)} ("reprise resume --fork ${summary.id}")`,
    );
  const handle = await call.catalog.branch(found, {cwd: project});
  call.client.notice(`The branch is in ${abbreviateHome(project)}, since ${obstacle}`);
  return [found, handle];
}

/** The conversation as it reopens, and the handle of it or of its branch. */
async function reopening(call: Resuming, found: Found): Promise<[Reopenable, Handle]> {
  try {
    const reopened = await reopenable(call, found);
    return [reopened, call.flags.fork ? await call.catalog.branch(reopened) : handleOf(reopened)];
  } catch (error) {
    return branchInProject(call, error);
  }
}

export async function openInPane(call: Resuming, found: Found): Promise<Resumed> {
  const {mux, goals, client, flags} = call;
  const given = goalInFlags(call);
  if (given) goals.checkSupported(found.agentStore.agent);
  const already = flags.fork ? undefined : paneWith(mux, found.summary);
  await already?.refreshRecord({thorough: true});
  if (!already && !flags.fork) await checkFree(call, found);
  const source = paneWith(mux, found.summary);
  const goal = source ? goals.of(source) : importedGoal(call, found);
  const [reopened, handle] = already ? [undefined, handleOf(found)] : await reopening(call, found);
  const populate = async (workspace: Workspace): Promise<void> => {
    const original = reopened ?? (await reopenable(call, found));
    const spec = {...paneFor(original, handle), prepare: goals.giving(goal)};
    await addTabs(workspace, [lonePane(workspace, spec)], {env: call.env, focus: true, client});
  };
  const {project, name} = addressOf(call);
  // The workspace that this revives may have the conversation.
  const workspace = already
    ? mux.workspaceWith(already)
    : await openWorkspace(call, {project, name, cwd: folderOf(call), populate});
  if (!paneWith(mux, handle)) await populate(workspace);
  const pane = paneWith(mux, handle) ?? workspace.focusedPane;
  if (already && waitsForSetup(pane, client.caller.pane))
    await pane.launcher.relaunch(() => void (pane.setup.env = call.env));
  else if (pane.status.current === 'exited' || pane.launcher.isAsleep) await pane.launcher.relaunch();
  if (given) goals.set(pane, given);
  const own = mux.workspaceWith(pane);
  own.select(pane, client);
  if (!flags.detached) showWorkspace(call, own);
  if (flags.detached || !client.caller.screen) checkStarted([pane]);
  return {id: handle.id, agent: handle.agent, pane: pane.id};
}

export const RESUME: Handlers<'resume', ConversationServices> = {
  async *resume(call) {
    const {client, flags} = call;
    const [id = flags.continue && 'last', prompt] = call.operands;
    // A mistake in these flags is refused whichever way the command goes.
    goalInFlags(call);
    if (flags['auto-approve'] && prompt === undefined)
      throw usageError('resume', '--auto-approve is for a turn with a PROMPT');
    if (id !== undefined && /\s/.test(id))
      throw usageError('resume', 'a PROMPT needs an ID, or "last", before it');
    if (id === 'ls' || (id === undefined && !client.caller.screen)) yield* listHistory(call, prompt);
    // The client offers the history once it has a screen.
    else if (id === undefined) {
      const workspace = await openWorkspace(call, {...addressOf(call), cwd: folderOf(call)});
      if (!flags.detached) showWorkspace(call, workspace);
    } else if (prompt === undefined)
      yield await openInPane(call, await conversationNamed(call, id, {evenUnreadable: !flags.fork}));
    else yield* answerPrompt(call, id, prompt);
  },
};
