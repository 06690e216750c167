import {counted} from '../../../base/amounts.js';
import {localTime} from '../../../base/local-time.js';
import {printable} from '../../../base/printable.js';
import {titleFrom, turnLines, unknownList} from '../../../base/turn-text.js';
import type {Summary} from '../../../base/turn.js';
import {type Call, type Handlers, wholeNumber} from '../../../mux/commands/call.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {inWorker} from '../../../transcripts/in-worker.js';
import {phrasePattern} from '../../../transcripts/search.js';
import {annotationOf, importedRecords} from '../annotations.js';
import type {Found, Wanted} from '../catalog.js';
import {matching, mayMatch} from '../searching.js';
import {conversationNamed, inProject} from './conversation-names.js';

type Listing = Call & {flags: {all?: true; limit?: string; json?: true; stream?: true}};

const DEFAULT_LIMIT = 100;
/** A common word reaches the limit within the newest this many, so those are searched before the rest are looked at. */
const FIRST_BATCH = 120;

/** The imported records whose transcripts are not here. */
function importedOnly({server}: Call, stored: readonly Found[]): Summary[] {
  return importedRecords(server.store)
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
  // This is asked even for every project's, since it is also how worktrees come to be remembered.
  const belonging = inProject(call, summaries, {complete});
  return summary => call.flags.all === true || belonging(summary) !== undefined;
}

function mentionLost({flags}: Listing, stored: readonly Found[], notice: Notice): void {
  const lost = stored.filter(({summary}) => summary.unreadable !== null && summary.cwd === '');
  if (lost.length > 0 && !flags.all)
    notice(
      `${counted(lost.length, 'conversation')} of an unknown project cannot be read; "reprise history --all" says why`,
    );
}

/** Newest first. `notice` is told of what is left out because it cannot be read. */
async function* everyOne(call: Listing, notice: Notice): AsyncGenerator<Summary> {
  const stored = [...(await call.server.catalog.each(call.client, {notice, savesLater: true}))];
  const all = [...stored.map(({summary}) => summary), ...importedOnly(call, stored)];
  mentionLost(call, stored, notice);
  yield* all.filter(scopeOf(call, all, true)).sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));
}

/** The same of those that hold a phrase. */
async function* holding(call: Listing, query: string, notice: Notice): AsyncGenerator<Summary> {
  const {server, client, cancelled} = call;
  const searching = server.catalog.verdicts(client, query);
  const wanted = searching.then((verdicts): Wanted => {
    const isPossible = mayMatch(query, verdicts);
    // One that has an imported record is given too, or that record would be taken for all there is of it.
    return (source, entry, title) =>
      isPossible(source, entry, title) || annotationOf(server.store, source.id) !== undefined;
  });
  const [verdicts, , possible] = await Promise.all([
    searching,
    wanted,
    server.catalog.each(client, {notice, savesLater: true, wanted}),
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
  mentionLost(call, stored, notice);
  const imported = importedOnly(call, stored).filter(({title}) => phrasePattern(query).test(title));
  yield* imported.filter(scopeOf(call, imported));
}

function rowOf({id, agent, cwd, title, turns, updated, unreadable}: Summary, withFolder: boolean): string {
  return printable(
    [
      localTime(updated),
      agent.padEnd(8),
      `${String(turns).padStart(3)} turn${turns === 1 ? ' ' : 's'}`,
      id,
      title,
      unreadable !== null && `[unreadable: ${unreadable}]`,
      withFolder && `(${abbreviateHome(cwd) || 'folder unknown'})`,
    ]
      .filter(Boolean)
      .join('  '),
  );
}

/** The lines of a search are printed as they are found. */
export async function listHistory(call: Listing, given = ''): Promise<void> {
  const {server, client, flags, print} = call;
  const query = given.trim();
  const limit =
    flags.limit === undefined ? (flags.all ? Infinity : DEFAULT_LIMIT) : wholeNumber(call, flags.limit);
  // The overlay searches at every key, and was told as it opened.
  const notice = (text: string): void => (client.viewer && flags.stream ? undefined : client.notice(text));
  const lineOf = (summary: Summary): string =>
    `${flags.stream ? JSON.stringify(summary) : rowOf(summary, flags.all ?? false)}\n`;
  const isArray = flags.json && !flags.stream;
  const listed: Summary[] = [];
  try {
    const summaries = query === '' ? everyOne(call, notice) : holding(call, query, notice);
    for await (const found of limit > 0 ? summaries : []) {
      const summary = {...found, home: undefined};
      if (query !== '' && !isArray) await print(lineOf(summary));
      if (listed.push(summary) === limit) break;
    }
    if (isArray) await print(`${JSON.stringify(listed, undefined, 2)}\n`);
    else if (query === '') await print(listed.map(lineOf).join(''));
  } finally {
    server.catalog.saveSoon();
  }
}

export const HISTORY: Handlers<'history' | 'show'> = {
  history: call => listHistory(call, call.operands[0]),

  /** It streams, since a conversation can be larger than memory. */
  async show(call) {
    const {flags, print} = call;
    const [last, before] = [flags.last, flags.before].map(text =>
      text === undefined ? undefined : wholeNumber(call, text),
    );
    const {
      agentStore,
      source,
      summary,
      entry: {unknown},
    } = await conversationNamed(call, call.operands[0] ?? '');
    const {id, agent, cwd, title, updated} = summary;
    await print(
      flags.json
        ? `${JSON.stringify({id, agent, cwd, title, updated}).slice(0, -1)},"turns":[`
        : `${title} · ${agent} · ${id}\n\n`,
    );
    let separator = '\n';
    for await (const turn of inWorker(
      'turns',
      {located: {agentStore, source}, last, before},
      call.cancelled,
    )) {
      const shown = {
        ...turn,
        at: undefined,
        endAt: undefined,
        conclusion: undefined,
        spans: undefined,
        tools: turn.tools.map(tool => ({...tool, at: undefined})),
      };
      await print(flags.json ? separator + JSON.stringify(shown) : `${turnLines(turn, cwd).join('\n')}\n`);
      separator = ',\n';
    }
    if (flags.json) await print(`\n],"unknown":${JSON.stringify(unknown ?? {})}}\n`);
    else if (unknown) await print(`Not understood, and not shown: ${unknownList(unknown)}\n`);
  },
};
