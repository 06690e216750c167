/** What OpenCode's messages say of tokens and of how a turn ended. Its count of input leaves out the cache. */
import {countIn, type ModelRequest} from '../../base/usage.js';
import {parseRecord} from '../file-ends.js';
import {type Facts, Recap} from '../recap.js';
import type {AgentStore} from '../store.js';
import {databaseOf, isVersion2, query} from './database.js';
import {messageSteps} from './events.js';
import {latestMessages, type Message} from './messages.js';

/** A recap is made anew at each look, on the event loop, so it reads only this many messages. */
const RECAP_MESSAGES = 4;

function requestIn({role, type, time, tokens}: Partial<Message>): ModelRequest | undefined {
  if ((type ?? role) !== 'assistant' || !tokens) return undefined;
  const cached = countIn(tokens.cache?.read);
  const input = countIn(tokens.input) + cached + countIn(tokens.cache?.write);
  const output = countIn(tokens.output) + countIn(tokens.reasoning);
  // A branch gives its copy of a message a new id, and keeps its times.
  return {id: `${time?.created ?? 0} ${time?.completed ?? 0} ${input}`, input, cached, output};
}

export function* requestsOf(
  ids: readonly string[],
  path: string,
  store: AgentStore,
): Generator<ModelRequest> {
  const select = isVersion2(store) ? 'select type, data from session_message' : 'select data from message';
  for (const id of ids)
    for (const {type, data} of query<{type?: string; data: string}>(
      path,
      `${select} where session_id = ?`,
      id,
    )) {
      const request = requestIn({...parseRecord(data), type});
      if (request) yield request;
    }
}

/** The user refused a call or dismissed a question, at which OpenCode ends the turn. */
const REFUSED = /^The user (rejected permission|dismissed this question)(?!.*feedback)/s;

export function endingOf({error, outcome, content = [], time}: Partial<Message>): Facts['ending'] {
  const isRefused = content.some(({state}) => typeof state?.error === 'string' && REFUSED.test(state.error));
  const isStopped =
    outcome === 'interrupted' || error?.name === 'MessageAbortedError' || error?.type === 'aborted';
  if (isStopped || (isRefused && time?.completed)) return {status: 'idle'};
  if (error) return {status: 'error', message: error.message ?? error.data?.message ?? error.name};
  return outcome === 'succeeded' ? {status: 'done'} : undefined;
}

export function recapOf(id: string, store: AgentStore, before: Recap | undefined): Recap {
  const recap = Object.assign(new Recap(), {prompt: before?.prompt, used: before?.used});
  for (const stored of latestMessages({id, path: databaseOf(store, id)}, store, RECAP_MESSAGES)) {
    const {message} = stored;
    recap.add({
      at: message.time?.completed ?? message.time?.created ?? 0,
      events: [...messageSteps([stored])].flatMap(({events}) => events),
      used: requestIn(message)?.input || undefined,
      ending: endingOf(message),
    });
  }
  return recap;
}
