import {counted} from '../../../base/amounts.js';
import {titleFrom} from '../../../base/turn-text.js';
import type {Summary} from '../../../base/turn.js';
import {type Handlers, wholeNumber} from '../../../mux/commands/call.js';
import {inWorker} from '../../../transcripts/in-worker.js';
import {phrasePattern} from '../../../transcripts/search.js';
import {annotationOf, importedRecords} from '../annotations.js';
import type {Found, Wanted} from '../found.js';
import {matching, mayMatch} from '../searching.js';
import type {ConversationCall, ConversationServices} from './call.js';
import {conversationNamed, inProject} from './conversation-names.js';

type Listing = ConversationCall & {flags: {all?: true; limit?: string; stream?: true}};

const DEFAULT_LIMIT = 100;
/** A common word reaches the limit within the newest this many, so those are searched before the rest are looked at. */
const FIRST_BATCH = 120;

/** The imported records whose transcripts are not here. */
function importedOnly({mux}: ConversationCall, stored: readonly Found[]): Summary[] {
  return importedRecords(mux.store)
    .filter(({handle}) => !stored.some(({summary}) => summary.id === handle.id))
    .map(({handle: {id, cwd}, agent, title, updated}) => ({
      id,
      agent,
      cwd,
      title: titleFrom(title),
      turns: 0,
      updated,
      unreadable: null,
    }));
}

type Notice = (text: string) => void;

/** Returns a test of whether one of these is to be listed. With `complete`, they are every conversation. */
function scopeOf(
  call: Listing,
  summaries: readonly Summary[],
  complete = false,
): (summary: Summary) => boolean {
  // This runs even with --all, since it also records the worktrees that it sees.
  const membership = inProject(call, summaries, {complete});
  return summary => call.flags.all === true || membership(summary) !== undefined;
}

function noticeUnreadable({flags}: Listing, stored: readonly Found[], notice: Notice): void {
  const lost = stored.filter(({summary}) => summary.unreadable !== null && summary.cwd === '');
  if (lost.length > 0 && !flags.all)
    notice(
      `${counted(lost.length, 'conversation')} of an unknown project cannot be read; "reprise history --all" says why`,
    );
}

/** The newest comes first. `notice` is told of what is left out because it cannot be read. */
async function allConversations(call: Listing, notice: Notice): Promise<Summary[]> {
  const stored = [...(await call.catalog.each(call.client, {notice, savesLater: true}))];
  const all = [...stored.map(({summary}) => summary), ...importedOnly(call, stored)];
  noticeUnreadable(call, stored, notice);
  return all.filter(scopeOf(call, all, true)).sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));
}

/** Gives the conversations that hold a phrase, newest first and each as it is found. */
async function* searchConversations(call: Listing, query: string, notice: Notice): AsyncGenerator<Summary> {
  const {mux, catalog, client, cancelled} = call;
  const searching = catalog.verdicts(client, query);
  const wanted = searching.then((verdicts): Wanted => {
    const isPossible = mayMatch(query, verdicts);
    // One that has an imported record is given too, or that record would be taken for all there is of it.
    return (source, entry, title) =>
      isPossible(source, entry, title) || annotationOf(mux.store, source.id) !== undefined;
  });
  const [verdicts, , possible] = await Promise.all([
    searching,
    wanted,
    catalog.each(client, {notice, savesLater: true, wanted}),
  ]);
  const stored: Found[] = [];
  const inScope = (some: Found[]): Found[] => {
    const isListed = scopeOf(
      call,
      some.map(({summary}) => summary),
    );
    return some.filter(({summary}) => isListed(summary));
  };
  function* batches(): Generator<Found[]> {
    for (const found of possible) if (stored.push(found) === FIRST_BATCH) yield inScope(stored);
    yield inScope(stored.length < FIRST_BATCH ? stored : stored.slice(FIRST_BATCH));
  }
  for await (const {summary} of matching(batches(), {query, verdicts, signal: cancelled, notice}))
    yield summary;
  noticeUnreadable(call, stored, notice);
  const imported = importedOnly(call, stored).filter(({title}) => phrasePattern(query).test(title));
  yield* imported.filter(scopeOf(call, imported));
}

/** Gives at least one batch, even an empty one, since --json prints nothing without any. */
export async function* listHistory(call: Listing, given = ''): AsyncGenerator<Summary[]> {
  const {catalog, client, flags} = call;
  const query = given.trim();
  let left =
    flags.limit === undefined ? (flags.all ? Infinity : DEFAULT_LIMIT) : wholeNumber(call, flags.limit);
  // The overlay searches at every key, and had these notices when it opened.
  const notice = (text: string): void => (client.viewer && flags.stream ? undefined : client.notice(text));
  const withoutHome = (summary: Summary): Summary => ({...summary, home: undefined});
  try {
    yield query === '' && left > 0
      ? (await allConversations(call, notice)).slice(0, left).map(withoutHome)
      : [];
    for await (const summary of query !== '' && left > 0 ? searchConversations(call, query, notice) : []) {
      yield [withoutHome(summary)];
      if (--left === 0) break;
    }
  } finally {
    catalog.saveSoon();
  }
}

export const HISTORY: Handlers<'history' | 'show', ConversationServices> = {
  history: call => listHistory(call, call.operands[0]),

  async *show(call) {
    const {flags} = call;
    const [last, before] = [flags.last, flags.before].map(text =>
      text === undefined ? undefined : wholeNumber(call, text),
    );
    const {agentStore, source, summary, entry} = await conversationNamed(call, call.operands[0]);
    const {id, agent, cwd, title, updated} = summary;
    yield {head: {id, agent, cwd, title, updated}};
    for await (const turn of inWorker('turns', {located: {agentStore, source}, last, before}, call.cancelled))
      yield {turn};
    yield {unknown: entry.unknown ?? null};
  },
};
