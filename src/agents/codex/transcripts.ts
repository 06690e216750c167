/** Finds Codex's conversations, which it calls threads, and whose files it calls rollouts. */
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {fileSources, type Source, type Transcripts} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {rowsOf} from '../parsing/rows.js';
import {type AgentStore, storeFiles} from '../store.js';
import {createBranch} from './branch.js';
import {type Header, headerIn, type Line, parentIn} from './line.js';
import {type Chain, chainOf, headerOf, threadOf} from './rollout.js';
import {liveSteps} from './steps.js';
import {requestReader} from './usage.js';

const FEWEST_TOOLS = ['-s', 'read-only', '--disable', 'shell_tool', '--disable', 'unified_exec'];
const CAVEAT = 'Codex has no switch for all its tools, so it runs read-only and without its shell';

const singleFileChain = ({path}: Source): Chain => ({files: [{path, end: Infinity}]});

/** One file that is damaged, or has just been compressed, must not hide the others. */
function readableHeader({path}: Source): Header | undefined {
  try {
    return headerOf(path);
  } catch {
    return undefined;
  }
}

async function sourcesIn(store: AgentStore, only?: string): Promise<Source[]> {
  const index = join(store.home, 'session_index.jsonl');
  const names = existsSync(index) ? [...rowsOf<{id?: string; thread_name?: string}>(index)] : [];
  const titles = new Map(names.map(({record}) => [record.id, record.thread_name]));
  // The store's pattern also matches the temporary files that Codex writes as it compresses one.
  const sources = await fileSources(store, only, ({path, id}) =>
    /\.json(l(\.zst)?)?$/.test(path) ? (threadOf(path) ?? id) : undefined,
  );
  return sources.map(source => ({...source, title: titles.get(source.id)}));
}

/** The subagents of a conversation, at any depth, that were written to since a time. */
async function subagentsOf({id}: Source, store: AgentStore, since: number): Promise<Source[]> {
  return (await sourcesIn(store)).flatMap(source => {
    const header = source.updatedAt >= since ? readableHeader(source) : undefined;
    const parent = parentIn(header);
    return parent && [parent, header?.session_id].includes(id) ? {...source, parent} : [];
  });
}

export const transcripts: Transcripts = {
  moves: true,
  cutsMidTurn: true,
  branchesEmpty: true,
  sources: sourcesIn,

  filesOf: (source, store) => chainOf(source.path, store).files.map(({path}) => path),

  async subthreads(store) {
    return (await sourcesIn(store)).flatMap(source => {
      const parent = parentIn(readableHeader(source));
      return parent === undefined ? [] : {...source, parent};
    });
  },

  subagents: async (conversation, store, since) =>
    (await subagentsOf(conversation, store, since)).map(source =>
      liveSteps(source, () => singleFileChain(source), {positionOf: ({offset}) => offset}),
    ),

  /** A fork's file holds only its own requests, and each rewind starts another file of the same thread. */
  async requests(source, store) {
    const paths = new Set([source.path]);
    for await (const {path} of storeFiles(store, source.id))
      if (threadOf(path) === source.id) paths.add(path);
    const began = Math.min(...[...paths].map(path => Date.parse(headerOf(path)?.timestamp ?? '') || 0));
    for (const {path} of await subagentsOf(source, store, began)) paths.add(path);
    return [...paths].flatMap(path => [...requestsIn([path], requestReader(source.id))]);
  },

  identify(record: Line & {session?: Header; items?: unknown}) {
    const header = headerIn(record) ?? (Array.isArray(record.items) ? record.session : undefined);
    return header?.id ? {id: header.id, parent: parentIn(header)} : undefined;
  },

  steps: (source, store) => liveSteps(source, () => chainOf(source.path, store), {positionOf: ({at}) => at}),

  stepsFrom: (source, store, from) =>
    liveSteps(source, () => (from > 0 ? singleFileChain(source) : chainOf(source.path, store)), {
      from,
      positionOf: ({path, offset}) => (path === source.path ? offset : 0),
    }),

  branch: createBranch,

  ask: {args: ['exec', '--skip-git-repo-check', '--ephemeral', ...FEWEST_TOOLS, '-'], caveat: CAVEAT},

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
