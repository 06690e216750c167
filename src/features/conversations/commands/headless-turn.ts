/** `resume` with a prompt: one turn with no screen. */
import {loadDriver} from '../../../agents/driver.js';
import {loadTranscripts} from '../../../agents/parsing/format.js';
import {headlessArguments, type Setup} from '../../../agents/setup.js';
import {messageOf} from '../../../base/failure.js';
import type {Job} from '../../../base/jobs.js';
import {unlessAborted} from '../../../base/within.js';
import {ownerName} from '../../../mux/claims.js';
import {type Call, consent} from '../../../mux/commands/call.js';
import {compareSetup} from '../../../mux/launch/reopening-setup.js';
import {usageError} from '../../../protocol/parse-command.js';
import type {HeadlessResult} from '../../../protocol/results/conversations.js';
import type {Reopenable} from '../found.js';
import {takeTurn} from '../headless.js';
import type {ConversationCall} from './call.js';
import {conversationNamed} from './conversation-names.js';
import {checkFree, isOpenIn, reopenable} from './reopening.js';

type Resuming = ConversationCall<'resume'>;

/** `of` names the conversation or the canvas, for a restart's refusal. */
export const headlessJob = (of: string, {cancelled}: Call): Job => ({
  what: `a headless turn is in progress (${of})`,
  onRestart: 'refuse',
  onStop: 'cancel',
  signal: cancelled,
});

/** Returns the setup that the turn is to have. One that is not the conversation's needs the user's consent. */
async function agreedSetup(call: Resuming, {agentStore, summary, setup: had}: Reopenable): Promise<Setup> {
  const driver = await loadDriver(agentStore.agent);
  const variables = await call.mux.setups.fingerprints({agentStore, driver});
  const {setup, differences} = compareSetup(agentStore.agent, had, variables);
  if (differences.length > 0)
    await consent(
      call,
      `Conversation ${summary.id} would not go on as it was: ${differences.join('; ')}. Send it anyway?`,
    );
  return setup;
}

async function headlessTurn(
  call: Resuming,
  found: Reopenable,
  {setup, prompt, signal}: {setup: Setup; prompt: string; signal: AbortSignal},
): Promise<string> {
  const {mux, client, flags} = call;
  const {agentStore, source, summary} = found;
  const transcripts = await loadTranscripts(agentStore.agent);
  const run = transcripts.headless(source.id, agentStore, {autoApprove: flags['auto-approve'] ?? false});
  const args = headlessArguments(agentStore.agent, setup, run.args);
  await checkFree(call, found);
  signal.throwIfAborted();
  const claim = mux.claims.take(summary, {interrupted: signal});
  if (!claim) throw isOpenIn(summary.id, ownerName(mux.claims.holder(summary) ?? {}));
  const listeners = call.catalog.extensions.flatMap(
    extension => extension.onHeadlessTurn?.(call, found) ?? [],
  );
  let hasRun = false;
  try {
    if (run.caveat) client.notice(run.caveat);
    // The permissions that this turn records are its own, so nothing counts until it is over, even after a crash.
    await mux.setups.save(summary, {...setup, at: Number.MAX_SAFE_INTEGER});
    await unlessAborted(signal, Promise.all(listeners.map(listener => listener.beforeStart())));
    hasRun = true;
    return await takeTurn(found, {...run, args}, {prompt, turns: summary.turns, signal});
  } finally {
    await Promise.all(listeners.map(listener => listener.afterEnd({hasRun})));
    await mux.setups.save(summary, {...setup, at: Date.now()});
    claim.release();
    if (hasRun) await Promise.all(listeners.map(listener => listener.afterRelease()));
  }
}

export async function* answerPrompt(
  call: Resuming,
  id: string,
  prompt: string,
): AsyncGenerator<HeadlessResult> {
  const {mux, catalog, client, flags} = call;
  if (prompt.trim() === '') throw usageError('resume', 'the prompt is empty');
  if (flags.goal !== undefined || client.viewer)
    throw usageError('resume', 'a PROMPT is for a shell, and takes no goal');
  const result: HeadlessResult = {id: null, agent: null, answer: null, error: null};
  try {
    const named = await conversationNamed(call, id);
    [result.id, result.agent] = [named.summary.id, named.summary.agent];
    let found = await reopenable(call, named);
    // The turn checks this again, but the user should not be asked about one that cannot run.
    if (!flags.fork) await checkFree(call, found);
    const setup = await agreedSetup(call, found);
    call.cancelled.throwIfAborted();
    if (flags.fork) {
      result.id = (await catalog.branch(found)).id;
      const {source, summary} = await catalog.named(client, result.id);
      found = {...found, source, summary: {...summary, cwd: found.summary.cwd}};
    }
    result.answer = await mux.jobs.run(headlessJob(found.summary.id, call), signal =>
      headlessTurn(call, found, {setup, prompt, signal}),
    );
  } catch (error) {
    yield {...result, error: messageOf(error)};
    throw error;
  }
  yield result;
}
