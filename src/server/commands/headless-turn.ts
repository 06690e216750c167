/** `resume` with a prompt: one turn with no screen, between checkpoints as a pane's would be. */
import {loadTranscripts} from '../../agents/transcripts/format.js';
import {takeTurn} from '../../conversations/headless.js';
import {allInWorker} from '../../conversations/in-worker.js';
import {linesOf} from '../../conversations/turn-text.js';
import {messageOf} from '../../model/failure.js';
import {usageError} from '../../protocol/parse-command.js';
import {RecordedTurn} from '../checkpoints/recorded-turn.js';
import {siteAt} from '../checkpoints/site.js';
import type {Found} from '../catalog.js';
import type {Call} from './call.js';
import {conversationNamed} from './history.js';
import {checkFree, checkOpens} from './reopening.js';
import {addressOf} from './targets.js';

type Resuming = Call<'resume'>;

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

export async function answerPrompt(call: Resuming, id: string, prompt: string): Promise<void> {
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
