/** What an agent's hooks report with `report --event`. The agent waits for the reply. */
import * as v from 'valibot';
import {parseRecord} from '../../agents/file-ends.js';
import type {HookReply} from '../../agents/hook-input.js';
import {isId} from '../../agents/store.js';
import {usageError} from '../../protocol/parse-command.js';
import type {HookEvent} from '../extension.js';
import {type Call, stdinOf} from './call.js';
import {paneOf} from './targets.js';

const EVENTS = ['turn-start', 'turn-end', 'turn-pause', 'turn-fail', 'tool-start', 'tool-end'] as const;

const hookedCall = v.object({
  id: v.optional(v.string()),
  name: v.optional(v.string()),
  paths: v.optional(v.array(v.string()), []),
  cwd: v.optional(v.string()),
  command: v.optional(v.string()),
  subagent: v.optional(v.boolean()),
  failed: v.optional(v.boolean()),
});

async function eventOf(
  call: Call,
  type: HookEvent['type'],
  conversation: string | undefined,
): Promise<HookEvent> {
  const common = {conversation, gone: call.client.gone};
  if (type === 'turn-end') return {...common, type, answer: () => stdinOf(call)};
  if (type !== 'tool-start' && type !== 'tool-end') return {...common, type};
  const parsed = v.safeParse(hookedCall, parseRecord(await stdinOf(call)));
  if (!parsed.success) throw usageError('report', `${type} needs the call as JSON on stdin`);
  return {...common, type, call: parsed.output};
}

/** Each reply leaves before the next listener is called, so that it arrives even if the hook gives up waiting. */
export async function* reportEvent(call: Call<'report'>, word: string): AsyncGenerator<HookReply> {
  const type = EVENTS.find(event => event === word);
  if (!type) throw usageError('report', `an event is one of ${EVENTS.join(', ')}`);
  const pane = paneOf(call);
  const conversation = [call.flags.conversation].find(id => id !== undefined && isId(id));
  if (!pane.watch) await pane.refreshRecord();
  if (conversation !== undefined && (await pane.watch?.tracker.isSide(conversation))) return;
  if (type === 'turn-fail' && pane.watch) await pane.watch.hook({status: 'error'});
  else if (type === 'turn-fail' && pane.program) pane.setStatus('error');
  const event = await eventOf(call, type, conversation);
  for (const extension of call.mux.extensions) {
    const reply = await extension.onHook?.(pane, event);
    if (reply) yield reply;
    if (reply?.type === 'go-on') return;
  }
}
