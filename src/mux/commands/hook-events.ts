/** What an agent's hooks report with `report --event`. The agent waits for the reply. */
import * as v from 'valibot';
import {parseRecord} from '../../agents/file-ends.js';
import type {HookReply} from '../../agents/hook-input.js';
import {isId} from '../../agents/store.js';
import {excerpt} from '../../base/printable.js';
import {LAST_TIME} from '../../base/usage.js';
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
  question: v.optional(v.string()),
  subagent: v.optional(v.boolean()),
  failed: v.optional(v.boolean()),
});

const words = v.optional(
  v.pipe(
    v.string(),
    v.transform(text => excerpt(text)),
  ),
);
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const MAX_WINDOWS = 20;

const hookFacts = v.object({
  conversation: v.optional(v.string()),
  prompt: words,
  isRetry: v.optional(v.boolean()),
  answer: words,
  error: words,
  leaves: v.optional(v.picklist(['work', 'wake-up', 'nothing'])),
  contextSize: v.optional(amount),
  quotas: v.optional(
    v.pipe(
      v.array(
        v.object({
          window: v.pipe(
            v.string(),
            v.transform(text => excerpt(text, 40) ?? ''),
          ),
          usedPercent: amount,
          resetsAt: v.optional(v.nullable(v.pipe(amount, v.maxValue(LAST_TIME))), null),
        }),
      ),
      v.maxLength(MAX_WINDOWS),
    ),
  ),
});

export async function reportFacts(call: Call<'report'>, json: string): Promise<void> {
  const parsed = v.safeParse(hookFacts, parseRecord(json));
  if (!parsed.success) {
    const [issue] = parsed.issues;
    const field = v.getDotPath(issue);
    throw usageError('report', `--facts takes a JSON object${field ? `, and its ${field} is wrong` : ''}`);
  }
  const {conversation: id, ...facts} = parsed.output;
  const {record, watch, recap} = paneOf(call);
  // The event that these facts come with is not far behind, so there is no wait unless there has to be.
  if (!isId(id) || id === record.handle?.id || !(await watch?.tracker.isSide(id))) recap.tell(facts);
}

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
  if (event.type === 'tool-start') pane.recap.callBegan(event.call);
  else if (event.type === 'tool-end') pane.recap.callEnded(event.call);
  for (const extension of call.mux.extensions) {
    const reply = await extension.onHook?.(pane, event);
    if (reply) yield reply;
    if (reply && reply.type !== 'context') return;
  }
}
