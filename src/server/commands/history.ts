import {inWorker} from '../../conversations/in-worker.js';
import {repositoryOf} from '../../conversations/repository.js';
import {patternsOf} from '../../conversations/search.js';
import {turnLines} from '../../conversations/turn-text.js';
import {Failure} from '../../model/failure.js';
import {printable} from '../../model/printable.js';
import type {Summary} from '../../model/turn.js';
import {abbreviateHome} from '../../storage/paths.js';
import type {Found} from '../catalog.js';
import {type Call, type Handlers, wholeNumber} from './call.js';
import {addressOf} from './targets.js';

const DEFAULT_LIMIT = 100;

/** Newest first, from every worktree of the project's repository. */
export async function ofProject(call: Call): Promise<Found[]> {
  const own = repositoryOf(addressOf(call).project);
  const known = new Map<string, boolean>();
  return (await call.server.catalog.all(call.client)).filter(({summary: {cwd}}) => {
    if (!known.has(cwd)) known.set(cwd, cwd !== '' && repositoryOf(cwd) === own);
    return known.get(cwd);
  });
}

async function* matching(all: Found[], query: string, signal: AbortSignal): AsyncGenerator<Found> {
  const {inText} = patternsOf(query);
  let at = 0;
  for await (const inBody of inWorker(
    'search',
    {all: all.map(({place, source}) => ({place, source})), query},
    signal,
  )) {
    const found = all[at++];
    if (found && (inBody || inText.test(found.summary.title))) yield found;
  }
}

function rowOf({id, agent, cwd, title, turns, updated}: Summary, withFolder: boolean): string {
  const time = new Date(Date.parse(updated) - new Date(updated).getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
  return printable(
    [
      time,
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
  const all = await (flags.all ? server.catalog.all(client) : ofProject(call));
  const listed: Summary[] = [];
  const searching = query.trim() !== '';
  for await (const {summary} of searching ? matching(all, query, client.gone) : all) {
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
    const {client, flags, print} = call;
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
    for await (const turn of inWorker('turns', {located: {place, source}, last, before}, client.gone)) {
      const shown = {
        ...turn,
        at: undefined,
        endAt: undefined,
        conclusion: undefined,
        tools: turn.tools.map(tool => ({...tool, at: undefined})),
      };
      await print(flags.json ? separator + JSON.stringify(shown) : `${turnLines(turn, cwd).join('\n')}\n`);
      separator = ',\n';
    }
    if (flags.json) await print('\n]}\n');
  },
};
