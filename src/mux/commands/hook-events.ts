/** What an agent's hooks report with `report --event`. The agent waits for the reply. */
import * as v from 'valibot';
import {parseRecord} from '../../agents/file-ends.js';
import {isId} from '../../agents/store.js';
import {isMidTurn} from '../../base/status.js';
import {goalOf, turnEnded, turnStarted} from '../../features/goals/goals.js';
import {usageError} from '../../protocol/parse-command.js';
import {type Call, stdinOf} from './call.js';
import {paneOf} from './targets.js';

const EVENTS = ['turn-start', 'turn-end', 'turn-pause', 'turn-fail', 'tool-start', 'tool-end'];

const toolCall = v.object({
  id: v.optional(v.string()),
  name: v.optional(v.string()),
  paths: v.optional(v.array(v.string()), []),
  cwd: v.optional(v.string()),
  command: v.optional(v.string()),
  subagent: v.optional(v.boolean()),
  failed: v.optional(v.boolean()),
});

export async function reportEvent(call: Call<'report'>, event: string): Promise<void> {
  if (!EVENTS.includes(event)) throw usageError('report', `an event is one of ${EVENTS.join(', ')}`);
  const pane = paneOf(call);
  const {turns} = pane;
  const conversation = [call.flags.conversation].find(id => id !== undefined && isId(id));
  const reply = async (words: object | undefined): Promise<void> =>
    words && call.print(`${JSON.stringify(words)}\n`);
  if (!pane.watch) await pane.glance();
  if (conversation !== undefined && (await pane.watch?.tracker.isSide(conversation))) return;
  if (event === 'turn-start') {
    await reply(turnStarted(pane));
    await turns.turnStarts(conversation, call.client.gone);
  } else if (event === 'turn-fail') {
    if (pane.watch) await pane.watch.hook({status: 'error'});
    else if (pane.program) pane.setStatus('error');
    // Claude Code does not wait for this hook, so an agent that says it is at work may be in its next turn by now.
    if (!isMidTurn(pane.status.current)) await turns.turnEnds(call.client.gone);
  } else if (event.startsWith('tool-')) {
    const parsed = v.safeParse(toolCall, parseRecord(await stdinOf(call)));
    if (!parsed.success) throw usageError('report', `${event} needs the call as JSON on stdin`);
    if (event === 'tool-start') await turns.toolStarts(parsed.output, call.client.gone);
    else turns.toolEnded(parsed.output);
  } else {
    const reminder =
      event === 'turn-end' && goalOf(pane)?.state === 'active'
        ? turnEnded(pane, await stdinOf(call))
        : undefined;
    await (reminder ? reply(reminder) : turns.turnEnds(call.client.gone));
  }
}
