/** One file is not one conversation: a fork or a rewind starts a file whose header points into the one before. */
import {randomBytes} from 'node:crypto';
import {existsSync, mkdirSync, readdirSync} from 'node:fs';
import {basename, join} from 'node:path';
import {Failure} from '../../model/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import {COMPRESSED_SUFFIX} from '../compressed.js';
import type {Place} from '../store.js';
import {
  fileSources,
  type Source,
  type Step,
  textOf,
  type Transcripts,
  type TurnEvent,
} from '../transcripts/format.js';
import {copyOf, type Row, rowsOf, stepsOf} from '../transcripts/rows.js';

interface Item {
  type: string;
  id: string;
  content?: unknown;
  command?: string | string[];
  status?: string;
  exit_code?: number | null;
  aggregated_output?: string | null;
  stdout?: string;
  changes?: Record<string, {move_path?: string | null} | null>;
  parsed_cmd?: {type: string; path?: string}[];
  agent_thread_id?: string;
  process_id?: string;
}

interface Line {
  type: string;
  timestamp?: string;
  payload?: {
    type?: string;
    id?: string;
    /** In a subagent's header, the conversation at the top. */
    session_id?: string;
    cwd?: string;
    thread_source?: string;
    parent_thread_id?: string | null;
    history_base?: {thread_id: string; end_byte_offset: number} | null;
    turn_id?: string;
    item?: Item;
    message?: string;
    content?: unknown;
    call_id?: string;
    name?: string;
    input?: string;
    arguments?: string;
    output?: unknown;
    error?: unknown;
  } | null;
}

const MAX_CHAIN = 1000;
const FEWEST_TOOLS = ['-s', 'read-only', '--disable', 'shell_tool', '--disable', 'unified_exec'];
const CAVEAT = 'Codex has no switch for all its tools, so it runs read-only and without its shell';

/** A rewound thread's file has a second id after its own. */
const threadOf = (path: string): string | undefined =>
  /-([0-9a-f-]{36})(_[^.]*)?\.jsonl(\.zst)?$/.exec(basename(path))?.[1];

function headerOf(path: string): Line['payload'] {
  const [first] = rowsOf<Line>(path);
  return first?.record.type === 'session_meta' ? first.record.payload : undefined;
}

function fileNamed(name: string, {home}: Place): string {
  const stores = ['sessions', 'archived_sessions'].map(folder => join(home, folder)).filter(existsSync);
  // A folder of copies need not have the store's shape.
  for (const folder of stores.length > 0 ? stores : [home]) {
    const paths = readdirSync(folder, {recursive: true, encoding: 'utf8'});
    const [found] = ['', COMPRESSED_SUFFIX].flatMap(suffix =>
      paths.filter(path => path.endsWith(`${name}.jsonl${suffix}`)),
    );
    if (found) return join(folder, found);
  }
  throw new Failure(`the earlier part of this conversation is in Codex's file for ${name}, which is gone`);
}

/** Oldest first, each with where its share ends. */
function chainOf({path}: Source, place: Place): {path: string; end: number}[] {
  const chain = [{path, end: Infinity}];
  for (
    let base = headerOf(path)?.history_base;
    base && chain.length < MAX_CHAIN;
    base = headerOf(chain[0]?.path ?? '')?.history_base
  ) {
    chain.unshift({path: fileNamed(base.thread_id, place), end: base.end_byte_offset});
  }
  return chain;
}

/** Without the headers. `at` counts through the whole chain. */
function* chainRows(source: Source, place: Place, from = 0): Generator<Row<Line> & {at: number}> {
  let at = 0;
  for (const {path, end} of from > 0 ? [{path: source.path, end: Infinity}] : chainOf(source, place)) {
    for (const row of rowsOf<Line>(path, {from, end}))
      if (row.record.type !== 'session_meta') yield {...row, at: ++at};
  }
}

function itemEvents(item: Item, wrapper: string | undefined, time: string | undefined): TurnEvent[] {
  const {type, id} = item;
  const error = item.status === 'failed' || item.status === 'declined' || Boolean(item.exit_code);
  const ran = (name: string, input: string, paths: string[], written: boolean): TurnEvent[] => [
    {kind: 'call', id, name, input, replaces: wrapper, time: wrapper === undefined ? time : undefined},
    {kind: 'result', id, text: item.aggregated_output ?? item.stdout ?? '', error, time},
    {kind: 'files', paths: error ? [] : paths, written},
  ];
  if (type === 'AgentMessage') return [{kind: 'answer', text: textOf(item.content)}];
  if (type === 'SubAgentActivity' && item.agent_thread_id)
    return [{kind: 'subthread', id: item.agent_thread_id}];
  if (type === 'FileChange')
    return ran(
      'apply_patch',
      Object.keys(item.changes ?? {}).join('\n'),
      Object.entries(item.changes ?? {}).flatMap(([path, change]) => [path, change?.move_path ?? []].flat()),
      true,
    );
  const read = item.parsed_cmd?.flatMap(({type, path}) => (type === 'read' && path) || []) ?? [];
  return type === 'CommandExecution'
    ? [
        ...ran('exec_command', [item.command].flat().at(-1) ?? '', read, false),
        {kind: 'job-ended', job: item.process_id ?? '', time},
      ]
    : [];
}

/** A call returns after a few seconds even if its command has not ended, and Codex then tells the model so. */
const detachedIn = (text: string): TurnEvent[] =>
  (/^<command_sessions>running ([\d, ]+)/.exec(text)?.[1]?.match(/\d+/g) ?? []).map(job => ({
    kind: 'detached',
    job,
  }));

export class Reading {
  /** Whether this turn has had its prompt. Undefined in a file that does not mark its turns. */
  #prompted: boolean | undefined;
  #openCall: string | undefined;

  readonly eventsOf = ({type: kind, timestamp: time, payload}: Line): TurnEvent[] => {
    const {type = '', item, call_id: id = ''} = payload ?? {};
    if (kind === 'compacted') return [{kind: 'compaction'}];
    if (type === 'task_started') this.#prompted = false;
    if (item?.type === 'UserMessage' || type === 'user_message') {
      const joins = this.#prompted === true;
      if (this.#prompted === false) this.#prompted = true;
      const text = payload?.message ?? textOf(item?.content);
      return [{kind: 'prompt', text, id: payload?.turn_id, time, joins}];
    }
    if (item && type === 'item_completed') return itemEvents(item, this.#openCall, time);
    if (type === 'agent_message')
      return [
        kind === 'event_msg'
          ? {kind: 'answer', text: payload?.message ?? ''}
          : {kind: 'report', id: undefined, text: textOf(payload?.content)},
      ];
    if (type === 'turn_aborted' || (type === 'task_complete' && payload?.error))
      return [{kind: 'interruption'}];
    if (type === 'message') return detachedIn(textOf(payload?.content));
    if (type.endsWith('_call_output')) {
      if (id === this.#openCall) this.#openCall = undefined;
      return [{kind: 'result', id, text: textOf(payload?.output), time}];
    }
    if (type !== 'custom_tool_call' && type !== 'function_call') return [];
    this.#openCall = id;
    return [{kind: 'call', id, name: payload?.name ?? '', input: payload?.input ?? payload?.arguments, time}];
  };
}

/** Codex's ids sort by time. */
function newId(): string {
  const hex = Date.now().toString(16).padStart(12, '0') + randomBytes(10).toString('hex');
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-7$3-8$4-');
}

/** Empty for a sub-thread that does not name its parent. */
const parentIn = (header: Line['payload']): string | undefined =>
  header?.parent_thread_id ?? (/side_chat|subagent/.test(header?.thread_source ?? '') ? '' : undefined);

function* stepsIn<Placed extends Row<Line>>(
  {path, parent}: Source,
  rows: Iterable<Placed>,
  placeOf: (row: Placed) => number,
): Generator<Step> {
  const header = headerOf(path);
  if (!header || parentIn(header) !== parent) return;
  yield {at: 0, events: [{kind: 'about', cwd: header.cwd}]};
  const reading = new Reading();
  // A branch is cut where the turn began, which is well before its prompt.
  let turnAt: number | undefined;
  for (const row of rows) {
    if (row.record.payload?.type === 'task_started') turnAt = placeOf(row);
    for (const step of stepsOf([row], reading.eventsOf)) {
      // A subagent is given its task as a message from the agent that started it.
      const events = step.events.map((event): TurnEvent =>
        event.kind === 'report' && parent !== undefined && turnAt !== undefined
          ? {kind: 'prompt', text: event.text, time: row.record.timestamp}
          : event,
      );
      const isPrompt = events[0]?.kind === 'prompt';
      yield {at: (isPrompt && turnAt) || placeOf(row), events};
      if (isPrompt) turnAt = undefined;
    }
  }
}

async function sourcesIn(place: Place, only?: string): Promise<Source[]> {
  const index = join(place.home, 'session_index.jsonl');
  const names = existsSync(index) ? [...rowsOf<{id?: string; thread_name?: string}>(index)] : [];
  const titles = new Map(names.map(({record}) => [record.id, record.thread_name]));
  // The store's pattern also matches the temporary files that Codex writes as it compresses one.
  const sources = await fileSources(place, only, ({path, id}) =>
    /\.jsonl(\.zst)?$/.test(path) ? (threadOf(path) ?? id) : undefined,
  );
  return sources.map(source => ({...source, title: titles.get(source.id)}));
}

export const transcripts: Transcripts = {
  moves: true,
  cutsMidTurn: true,
  branchesEmpty: true,
  sources: sourcesIn,

  filesOf: (source, place) => Promise.resolve(chainOf(source, place).map(({path}) => path)),

  async subthreads(place) {
    return (await sourcesIn(place)).flatMap(source => {
      try {
        const parent = parentIn(headerOf(source.path));
        return parent === undefined ? [] : {...source, parent};
      } catch {
        return []; // One file that is damaged, or has just been compressed, must not hide the others.
      }
    });
  },

  async subagents({id}, place, since) {
    return (await sourcesIn(place)).flatMap(source => {
      const header = source.updatedAt >= since ? headerOf(source.path) : undefined;
      const parent = header?.parent_thread_id;
      return parent && [parent, header.session_id].includes(id)
        ? [stepsIn({...source, parent}, rowsOf<Line>(source.path), ({offset}) => offset)]
        : [];
    });
  },

  identify: ({type, payload}: Line) =>
    type === 'session_meta' && payload?.id ? {id: payload.id, parent: parentIn(payload)} : undefined,

  steps: (source, place) => stepsIn(source, chainRows(source, place), ({at}) => at),

  stepsFrom: (source, place, from) =>
    stepsIn(source, chainRows(source, place, from), ({path, offset}) => (path === source.path ? offset : 0)),

  ask: {args: ['exec', '--skip-git-repo-check', '--ephemeral', ...FEWEST_TOOLS, '-'], caveat: CAVEAT},

  /** One whole file, so that it depends on no other. */
  async branch(source, place, {before, from, to}) {
    const [id, now] = [newId(), new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString()];
    const files = chainOf(source, place).map(({path}) => threadOf(path) ?? source.id);
    const renames = new Map([...files.map(old => [old, id] as const), [from, to]]);
    function* lines(): Generator<string | Buffer> {
      const [first] = rowsOf<Line>(source.path);
      const header = first && (JSON.parse(copyOf(first, renames).toString()) as Line);
      yield `${JSON.stringify({...header, ordinal: 0, payload: {...header?.payload, history_base: undefined, forked_from_id: undefined}})}\n`;
      const numbered = (row: Row<Line>, ordinal: number): Buffer =>
        Buffer.from(
          copyOf(row, renames)
            .toString('latin1')
            .replace(/"ordinal":\s*\d+/, `"ordinal":${ordinal}`),
          'latin1',
        );
      let settings: Row<Line> | undefined;
      for (const row of chainRows(source, place)) {
        if (row.at < before) yield numbered(row, row.at);
        else if (row.record.payload?.type === 'thread_settings_applied') settings = row;
      }
      // No flag sets plan mode, so the branch gets the latest settings from beyond its cut.
      if (settings) yield numbered(settings, before);
    }
    const folder = join(place.home, 'sessions', ...now.slice(0, 10).split('-'));
    mkdirSync(folder, {recursive: true});
    await writeDurably(join(folder, `rollout-${now.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`), lines());
    return id;
  },

  headless: (id, _, {autoApprove}) => ({
    args: [
      'exec',
      '--skip-git-repo-check',
      ...(autoApprove ? ['-s', 'workspace-write'] : FEWEST_TOOLS),
      'resume',
      id,
      '-',
    ],
    caveat: autoApprove ? undefined : CAVEAT,
  }),
};
