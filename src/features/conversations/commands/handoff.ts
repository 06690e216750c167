/** Carries what one agent said to another, as unsent text in a new pane. */
import {Failure} from '../../../base/failure.js';
import {handoffText, MAX_CARRIED_LENGTH, unknownList} from '../../../base/turn-text.js';
import {type Handlers, offScreen, wholeNumber} from '../../../mux/commands/call.js';
import {chooseAgent} from '../../../mux/commands/creating.js';
import {notInstalled} from '../../../mux/launch/agent-plan.js';
import {addBeside} from '../../../mux/new-panes.js';
import {deliver} from '../../../mux/prompting.js';
import {findProgram} from '../../../platform/paths.js';
import {usageError} from '../../../protocol/parse-command.js';
import {allInWorker} from '../../../transcripts/in-worker.js';
import {paneConversationOf} from './branching.js';
import type {ConversationServices} from './call.js';

/** How far back to look for the latest answer. */
const RECENT_TURNS = 100;

export const HANDOFF: Handlers<'handoff', ConversationServices> = {
  async *handoff(call) {
    const {mux, client, flags} = call;
    if (flags.to === undefined && !client.viewer) throw usageError('handoff', 'handoff needs --to AGENT');
    const count = flags.turns === undefined ? undefined : wholeNumber(call, flags.turns);
    if (count === 0) throw usageError('handoff', '--turns is at least 1');

    const {pane, found} = await paneConversationOf(call);
    const {agentStore, source, entry} = found;
    const to = flags.to === undefined ? await chooseAgent(call, 'Hand off to') : mux.config.agent(flags.to);
    if (!findProgram(to.command, call.env)) throw new Failure(notInstalled(to));
    const {cwd} = pane.record;
    const answerOnly = !flags.all && count === undefined;
    const read = await allInWorker('turns', {
      located: {agentStore, source},
      last: answerOnly ? RECENT_TURNS : count,
    });
    // The turn that met a limit has no answer, and the one before it is the latest that has.
    const turns = answerOnly
      ? read
          .filter(({answer}) => answer)
          .sort((a, b) => a.endAt - b.endAt)
          .slice(-1)
      : read;
    if (turns.length === 0)
      throw new Failure('the conversation has no answer yet; --all carries its prompts');
    const text = handoffText(turns, {from: agentStore.agent.name, cwd, answerOnly});
    if (text.length > MAX_CARRIED_LENGTH)
      throw new Failure('that is more than 4 million characters; carry fewer with --turns N');
    const argv = flags.model === undefined ? [] : [to.options.model, flags.model];
    const spec = {kind: 'agent' as const, agent: to.id, cwd, argv};
    const added = await addBeside(mux.workspaceWith(pane), pane, spec, call.env);
    if (entry.hasGaps)
      client.notice(
        `Part of the conversation was not understood, and may be missing here: ${unknownList(entry.unknown ?? {})}`,
      );
    yield {pane: added.id};
    await offScreen(call, deliver(added, text, {submit: false}));
  },
};
