/** Carries one agent's work to another, as unsent text in a new pane. */
import type {Agent} from '../../../agents/registry.js';
import {Failure} from '../../../base/failure.js';
import {MAX_CARRIED_LENGTH, unknownList} from '../../../base/turn-text.js';
import {type Handlers, offScreen, wholeNumber} from '../../../mux/commands/call.js';
import {chooseAgent} from '../../../mux/commands/creating.js';
import {notInstalled} from '../../../mux/launch/agent-program.js';
import {addBeside} from '../../../mux/new-panes.js';
import type {Pane} from '../../../mux/pane/pane.js';
import {deliver} from '../../../mux/prompting.js';
import {canonical} from '../../../platform/paths.js';
import {usageError} from '../../../protocol/parse-command.js';
import {inWorker} from '../../../transcripts/in-worker.js';
import type {Found} from '../found.js';
import {type BriefTurn, handoffText, type Work} from '../handoff-text.js';
import {paneConversationOf} from './branching.js';
import type {ConversationCall, ConversationServices} from './call.js';

interface Handoff {
  pane: Pane;
  to: Agent;
  model?: string;
  /** How many of the last turns are carried in full. */
  turns?: number;
}

/** Keeps only the turns that are needed, since a conversation may be far larger than memory allows. */
async function readWork(
  {agentStore, source}: Found,
  count: number,
): Promise<Pick<Work, 'first' | 'last' | 'answered' | 'carried' | 'files'>> {
  let [first, last, answered]: (BriefTurn | undefined)[] = [];
  const [carried, files] = [[] as BriefTurn[], new Set<string>()];
  for await (const turn of inWorker('turns', {located: {agentStore, source}})) {
    if (last) last.tools = [];
    last = turn;
    first ??= turn;
    // A subagent's report can be answered after later turns.
    if (turn.answer && turn.endAt >= (answered?.endAt ?? 0)) answered = turn;
    if (carried.push(turn) > count) carried.shift();
    for (const path of turn.written) files.add(path);
  }
  if (!first || !last) throw new Failure('the conversation has no turn yet');
  return {first, last, answered, carried, files: [...files]};
}

/** `delivered` resolves once the new agent has the text. */
export async function handOff(
  call: ConversationCall,
  {pane, to, model, turns = 0}: Handoff,
): Promise<{added: Pane; delivered: Promise<void>}> {
  const {mux, client, catalog, goals} = call;
  if (!(await mux.config.finder.has(to, {env: call.env, cwd: pane.record.cwd})))
    throw new Failure(notInstalled(to));
  await pane.recap.caughtUp;
  const {found} = await paneConversationOf({...call, flags: {...call.flags, target: pane.id}});
  const [{cwd}, from] = [pane.record, found.agentStore.agent.name];
  const [work, others] = await Promise.all([
    readWork(found, turns),
    Promise.all(catalog.extensions.map(async extension => (await extension.filesChangedIn?.(found)) ?? [])),
  ]);
  const goal = [goals.of(pane)].find(given => given?.state !== 'abandoned');
  const files = [...new Set([...work.files, ...others.flat()].map(canonical))];
  const {ending, error} = pane.recap;
  const failure = ending?.limit ? 'it hit its usage limit.' : error;
  const text = handoffText({...work, from, cwd, goal, files, failure});
  if (text.length > MAX_CARRIED_LENGTH)
    throw new Failure('that is more than 4 million characters; carry fewer with --turns N');
  const argv = model === undefined ? [] : [to.options.model, model];
  const takesGoal = goal?.state === 'active' && goals.obstacle(to) === undefined;
  const prepare = takesGoal ? goals.giving({...goal, lastCheck: null}) : undefined;
  const added = await addBeside(
    mux.workspaceWith(pane),
    pane,
    {kind: 'agent', agent: to.id, cwd, argv, prepare},
    call.env,
    client,
  );
  for (const extension of catalog.extensions) extension.onHandoff?.(pane, added);
  if (found.entry.hasGaps)
    client.notice(
      `Part of the conversation was not understood, and may be missing here: ${unknownList(found.entry.unknown ?? {})}`,
    );
  const delivered = deliver(added, text, {submit: false});
  // The caller may not wait for this before it fails.
  delivered.catch(() => undefined);
  return {added, delivered};
}

export const HANDOFF: Handlers<'handoff', ConversationServices> = {
  async *handoff(call) {
    const {mux, client, flags} = call;
    if (flags.to === undefined && !client.viewer) throw usageError('handoff', 'handoff needs --to AGENT');
    const count = flags.turns === undefined ? undefined : wholeNumber(call, flags.turns);
    if (count === 0) throw usageError('handoff', '--turns is at least 1');

    const {pane} = await paneConversationOf(call);
    const to = flags.to === undefined ? await chooseAgent(call, 'Hand off to') : mux.config.agent(flags.to);
    const {added, delivered} = await handOff(call, {
      pane,
      to,
      model: flags.model,
      turns: flags.all ? Infinity : count,
    });
    yield {pane: added.id};
    await offScreen(call, delivered);
  },
};
