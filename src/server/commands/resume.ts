/** Opens a conversation from history in a pane, or adds one turn to it with no screen. */
import {loadDriver} from '../../agents/driver.js';
import {findProgram} from '../../agents/registry.js';
import {loadTranscripts} from '../../agents/transcripts/format.js';
import type {Goal} from '../../conversations/goal.js';
import {takeTurn} from '../../conversations/headless.js';
import {allInWorker} from '../../conversations/in-worker.js';
import {linesOf} from '../../conversations/turn-text.js';
import {Failure, messageOf} from '../../model/failure.js';
import type {Handle} from '../../model/handle.js';
import {usageError} from '../../protocol/parse-command.js';
import {isFolder} from '../../storage/project.js';
import {annotationOf} from '../annotations.js';
import {RecordedTurn} from '../checkpoints/recorded-turn.js';
import {siteAt} from '../checkpoints/site.js';
import {checkTakesGoals, goalOf, newGoal, setGoal} from '../goals.js';
import {type Found, handleOf} from '../catalog.js';
import {addTabs, lonePane} from '../new-panes.js';
import {openWorkspace} from '../opening.js';
import {notInstalled, processWith} from '../pane/agent-plan.js';
import type {Pane} from '../pane/pane.js';
import {folderGone} from '../pane/plan.js';
import type {Server} from '../server.js';
import type {Workspace} from '../workspace.js';
import {type Call, type Handlers, showWorkspace} from './call.js';
import {conversationNamed, listHistory} from './history.js';
import {addressOf, folderOf} from './targets.js';

type Resuming = Call<'resume'>;

export function paneWith({panes}: Server, {agent, id}: Pick<Handle, 'agent' | 'id'>): Pane | undefined {
  const named = panes.filter(
    ({record: {handle}}) => handle?.agent === agent && handle.id === id && !handle.fork,
  );
  return named.find(({holdsConversation}) => holdsConversation) ?? named[0];
}

/** Returns it as it is found from its own folder. */
export function checkOpens(found: Found): Found {
  const {
    place,
    summary: {cwd},
  } = found;
  if (!isFolder(cwd)) throw new Failure(`${folderGone(cwd)}, and the conversation reopens only there`);
  if (!findProgram(place.agent.command, place.env, cwd)) throw new Failure(notInstalled(place.agent));
  return {...found, place: {...place, cwd}};
}

function importedGoal({store, config}: Server, {place, summary}: Found): Goal | undefined {
  const goal = annotationOf(store, summary.id)?.imported?.goal;
  return goal && place.agent.hooks?.turns && config.settings['agents.hooks'] ? goal : undefined;
}

export async function openInPane(call: Resuming, found: Found): Promise<void> {
  const {server, client, flags} = call;
  if (flags.goal !== undefined) checkTakesGoals(server, found.place.agent);
  const already = flags.fork ? undefined : paneWith(server, found.summary);
  if (!already && !flags.fork) await checkFree(call, found);
  const source = paneWith(server, found.summary);
  const goal = source ? goalOf(source) : importedGoal(server, found);
  const handle = already
    ? handleOf(found)
    : flags.fork
      ? await server.catalog.branch(checkOpens(found))
      : handleOf(checkOpens(found));
  const populate = (workspace: Workspace): Promise<void> =>
    addTabs(
      workspace,
      [lonePane(workspace, {kind: 'agent', agent: handle.agent, cwd: handle.cwd, words: [], handle, goal})],
      {env: client.caller.env, focus: true},
    );
  const {project, name} = addressOf(call);
  // The workspace that this revives may have the conversation.
  const workspace =
    already?.workspace ??
    (await openWorkspace(server, client, {project, name, cwd: folderOf(call), populate}));
  if (!paneWith(server, handle)) await populate(workspace);
  const pane = paneWith(server, handle) ?? workspace.focusedPane;
  if (pane.status.current === 'exited') await pane.launcher.relaunch();
  if (flags.goal !== undefined) setGoal(pane, newGoal(flags.goal, flags['goal-criteria']));
  pane.workspace.select(pane);
  if (!flags.detached) showWorkspace(call, pane.workspace);
  if (!client.viewer)
    await call.print(
      flags.json
        ? `${JSON.stringify({id: handle.id, agent: handle.agent, pane: pane.id})}\n`
        : `${pane.id}\n`,
    );
}

async function checkFree({server}: Resuming, {place, summary}: Found): Promise<void> {
  const pid = await processWith(server, {driver: await loadDriver(place.agent), place}, summary.id);
  const pane = paneWith(server, summary);
  const owner = pane?.holdsConversation
    ? `pane ${pane.id}`
    : server.catalog.busy.has(summary.id)
      ? 'another headless turn'
      : pid && `process ${pid}`;
  if (owner)
    throw new Failure(`conversation ${summary.id} is open in ${owner}; add --fork to go on in a branch`);
}

async function betweenCheckpoints(
  call: Resuming,
  {place, summary}: Found,
  take: () => Promise<string>,
): Promise<string> {
  const {checkpoints} = call.server;
  const {agent, cwd, home, id} = summary;
  const site = siteAt(cwd, place.env, addressOf(call).project);
  const actor = {
    site,
    origin: {agent, cwd, home},
    place: Promise.resolve(place),
    conversation: () => id,
    goal: () => undefined,
  };
  const turn = new RecordedTurn(checkpoints, actor, checkpoints.beginActivity(site.root, 'a headless turn'));
  turn.prompted = true;
  await turn.hold(turn.before);
  try {
    return await take();
  } finally {
    await turn.hold(turn.end());
    await turn.settledSoon();
  }
}

async function headlessTurn(call: Resuming, found: Found, prompt: string): Promise<string> {
  const {server, client, flags} = call;
  const {place, source, summary} = found;
  await checkFree(call, found);
  server.catalog.busy.add(source.id);
  const transcripts = await loadTranscripts(place.agent);
  const policyNow = async (): Promise<string[]> =>
    transcripts.policy ? (await allInWorker('policy', {place, source})).flat() : [];
  const owed = await server.catalog.policyToRestore(source.id, place);
  const before = owed.length > 0 ? owed : await policyNow();
  try {
    const run = transcripts.headless(source.id, place, {autoApprove: flags['auto-approve'] ?? false});
    if (run.caveat) client.notice(run.caveat);
    const take = (): Promise<string> =>
      takeTurn(found, run, {prompt, turns: summary.turns, signal: client.gone});
    return await betweenCheckpoints(call, found, take);
  } finally {
    server.catalog.busy.delete(source.id);
    const after = await policyNow();
    if (after.join() !== before.join()) {
      server.store.state.policies = {...server.store.state.policies, [source.id]: {before, after}};
      server.store.changed();
    }
  }
}

async function answer(call: Resuming, id: string, prompt: string): Promise<void> {
  const {server, client, flags, print} = call;
  if (prompt.trim() === '') throw usageError('resume', 'the prompt is empty');
  if (flags.goal !== undefined || client.viewer)
    throw usageError('resume', 'a PROMPT is for a shell, and takes no goal');
  const result: Record<'id' | 'agent' | 'answer' | 'error', string | null> = {
    id: null,
    agent: null,
    answer: null,
    error: null,
  };
  try {
    let found = await conversationNamed(call, id);
    [result.id, result.agent] = [found.summary.id, found.summary.agent];
    if (flags.fork)
      found = await server.catalog.named(
        client,
        (result.id = (await server.catalog.branch(checkOpens(found))).id),
      );
    result.answer = await headlessTurn(call, checkOpens(found), prompt);
    if (!flags.json) await print(`${linesOf(result.answer, {keepTabs: true}).join('\n')}\n`);
  } catch (error) {
    result.error = messageOf(error);
    throw error;
  } finally {
    if (flags.json) await print(`${JSON.stringify(result)}\n`);
  }
}

export const RESUME: Handlers<'resume'> = {
  async resume(call) {
    const {server, client, flags} = call;
    const [id = flags.continue && 'last', prompt] = call.operands;
    if (flags['goal-criteria'] !== undefined && flags.goal === undefined)
      throw usageError('resume', '--goal-criteria needs --goal');
    if (flags['auto-approve'] && prompt === undefined)
      throw usageError('resume', '--auto-approve is for a turn with a PROMPT');
    if (id !== undefined && /\s/.test(id))
      throw usageError('resume', 'a PROMPT needs an ID, or "last", before it');
    if (id === 'ls' || (id === undefined && !client.caller.screen)) await listHistory(call, prompt);
    // The client offers the history once it has a screen.
    else if (id === undefined) {
      const workspace = await openWorkspace(server, client, {...addressOf(call), cwd: folderOf(call)});
      if (!flags.detached) showWorkspace(call, workspace);
    } else if (prompt === undefined) await openInPane(call, await conversationNamed(call, id));
    else await answer(call, id, prompt);
  },
};
