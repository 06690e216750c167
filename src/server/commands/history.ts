import {inWorker} from '../../conversations/in-worker.js';
import {repositoryOf} from '../../conversations/repository.js';
import {patternsOf} from '../../conversations/search.js';
import {titleFrom, turnLines} from '../../conversations/turn-text.js';
import {Failure} from '../../model/failure.js';
import {localTime} from '../../model/local-time.js';
import {printable} from '../../model/printable.js';
import type {Summary} from '../../model/turn.js';
import {abbreviateHome} from '../../storage/paths.js';
import {importedRecords} from '../annotations.js';
import type {Found} from '../catalog.js';
import {type Call, type Handlers, wholeNumber} from './call.js';
import {addressOf} from './targets.js';

const DEFAULT_LIMIT = 100;

function projectFilter(call: Call): (summary: Summary) => boolean {
  const own = repositoryOf(addressOf(call).project);
  const known = new Map<string, boolean>();
  return ({cwd}) => {
    if (!known.has(cwd)) known.set(cwd, cwd !== '' && repositoryOf(cwd) === own);
    return known.get(cwd) ?? false;
  };
}

/** Newest first, from every worktree of the project's repository. */
export async function ofProject(call: Call): Promise<Found[]> {
  const belongs = projectFilter(call);
  return (await call.server.catalog.all(call.client)).filter(({summary}) => belongs(summary));
}

/** The imported records whose transcripts are not here. */
function importedOnly({server}: Call, stored: readonly Found[]): Summary[] {
  const ids = new Set(stored.map(({summary}) => summary.id));
  return importedRecords(server.store)
    .filter(({handle}) => !ids.has(handle.id))
    .map(({handle: {id, cwd}, agent, title, updated}) => ({
      id,
      agent,
      cwd,
      title: titleFrom(title),
      turns: 0,
      updated,
    }));
}

async function* matching(
  all: Found[],
  imported: Summary[],
  {query, signal}: {query: string; signal: AbortSignal},
): AsyncGenerator<Summary> {
  const {inText} = patternsOf(query);
  let at = 0;
  for await (const inBody of inWorker(
    'search',
    {all: all.map(({place, source}) => ({place, source})), query},
    signal,
  )) {
    const found = all[at++];
    if (found && (inBody || inText.test(found.summary.title))) yield found.summary;
  }
  yield* imported.filter(({title}) => inText.test(title));
}

function rowOf({id, agent, cwd, title, turns, updated}: Summary, withFolder: boolean): string {
  return printable(
    [
      localTime(updated),
      agent.padEnd(8),
      `${String(turns).padStart(3)} turn${turns === 1 ? ' ' : 's'}`,
      id,
      title,
      ...(withFolder ? [`(${abbreviateHome(cwd)})`] : []),
    ].join('  '),
  );
}

/** Rows of text are printed as they are found. */
export async function listHistory(
  call: Call & {flags: {all?: true; limit?: string; json?: true}},
  query = '',
): Promise<void> {
  const {server, client, flags, print} = call;
  const limit =
    flags.limit === undefined ? (flags.all ? Infinity : DEFAULT_LIMIT) : wholeNumber(call, flags.limit);
  const belongs = flags.all ? () => true : projectFilter(call);
  const stored = await server.catalog.all(client);
  const all = stored.filter(({summary}) => belongs(summary));
  const imported = importedOnly(call, stored).filter(belongs);
  const listed: Summary[] = [];
  const searching = query.trim() !== '';
  const summaries = searching
    ? matching(all, imported, {query, signal: call.cancelled})
    : [...all.map(({summary}) => summary), ...imported].sort(
        (a, b) => Date.parse(b.updated) - Date.parse(a.updated),
      );
  for await (const summary of summaries) {
    if (listed.length >= limit) break;
    listed.push({...summary, home: undefined});
    if (searching && !flags.json) await print(`${rowOf(summary, flags.all ?? false)}\n`);
    if (listed.length === limit) break;
  }
  if (flags.json) await print(`${JSON.stringify(listed, undefined, 2)}\n`);
  else if (!searching) await print(listed.map(summary => `${rowOf(summary, flags.all ?? false)}\n`).join(''));
}

/** `last` is the project's latest. */
export async function conversationNamed(call: Call, id: string): Promise<Found> {
  if (id !== 'last') return call.server.catalog.named(call.client, id);
  const [latest] = await ofProject(call);
  if (!latest)
    throw new Failure('this project has no conversation yet; "reprise history --all" lists those of others');
  return latest;
}

export const HISTORY: Handlers<'history' | 'show'> = {
  history: call => listHistory(call, call.operands[0]),

  /** It streams, since a conversation can be larger than memory. */
  async show(call) {
    const {flags, print} = call;
    const [last, before] = [flags.last, flags.before].map(text =>
      text === undefined ? undefined : wholeNumber(call, text),
    );
    const {place, source, summary} = await conversationNamed(call, call.operands[0] ?? '');
    const {id, agent, cwd, title, updated} = summary;
    await print(
      flags.json
        ? `${JSON.stringify({id, agent, cwd, title, updated}).slice(0, -1)},"turns":[`
        : `${title} · ${agent} · ${id}\n\n`,
    );
    let separator = '\n';
    for await (const turn of inWorker('turns', {located: {place, source}, last, before}, call.cancelled)) {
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
    if (flags.json) await print('\n]}\n');
  },
};
