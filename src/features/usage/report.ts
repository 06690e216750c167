import {hasTranscripts} from '../../agents/parsing/format.js';
import {agentStoreOf} from '../../agents/store.js';
import type {Call} from '../../mux/commands/call.js';
import type {Pane} from '../../mux/pane/pane.js';
import {type PaneUsage, printedTime, type Usage} from '../../protocol/results/overview.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import type {Conversation} from '../../transcripts/tokens.js';
import type {Quotas} from './quotas.js';

/** A fork that has no file yet names its source, whose tokens are not its own. */
function conversationIn({record: {handle}, watch, mux, launcher}: Pane): Conversation | undefined {
  const agent = watch?.run.agent ?? mux.config.agents.get(handle?.agent ?? '');
  if (!handle || handle.fork || !agent || !hasTranscripts(agent)) return undefined;
  return {id: handle.id, agentStore: watch?.run.agentStore ?? agentStoreOf(agent, handle, launcher.env)};
}

const numberOf = ({id}: Pane): number => Number(id.slice(1));

/** A request that several of the panes' transcripts hold counts for the oldest of those panes. */
export async function usageOf({mux, client, cancelled}: Call, quotas: Quotas): Promise<Usage> {
  const agents = (): Pane[] => mux.panes.filter(({record}) => record.agent !== undefined);
  await Promise.all(agents().map(pane => pane.refreshRecord({thorough: true})));
  const panes = agents().sort((a, b) => numberOf(a) - numberOf(b));
  const conversations = panes.map(conversationIn);
  const counts = conversations.some(Boolean) ? await allInWorker('tokens', conversations, cancelled) : [];
  const listings = panes.map(({id, record, recap}, index): PaneUsage => {
    const count = counts[index];
    const isUnreadable = count !== undefined && 'unreadable' in count;
    if (isUnreadable) client.notice(`The tokens of pane ${id} cannot be counted: ${count.unreadable}`);
    return {
      id,
      agent: record.agent ?? '',
      conversation: record.handle?.id ?? null,
      tokens: isUnreadable ? null : (count ?? null),
      context: recap.context ?? null,
    };
  });
  return {
    panes: listings,
    quotas: quotas.all.map(quota => ({...quota, resetsAt: printedTime(quota.resetsAt)})),
  };
}
