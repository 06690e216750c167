/** Finds transcripts in a folder of any shape, by what their first records look like. It blocks, so it is for a worker. */
import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {parse} from 'jsonc-parser';
import {bytesAt} from '../agents/parsing/bytes.js';
import {fileSource, loadTranscripts, type Source} from '../agents/parsing/format.js';
import {rowsOf} from '../agents/parsing/rows.js';
import {type AgentStore, isId} from '../agents/store.js';

/** These limits keep a folder such as the home folder from taking minutes. */
const MOST = {depth: 8, folders: 20_000, rows: 50, documentBytes: 4096};
const SKIPPED = ['.git', 'node_modules'];

function filesIn({home: root, skipped}: AgentStore, names: RegExp): string[] {
  const [folders, files]: [{path: string; depth: number}[], string[]] = [[{path: root, depth: 0}], []];
  for (const {path, depth} of folders) {
    try {
      for (const entry of readdirSync(path, {withFileTypes: true})) {
        if (!entry.isDirectory()) {
          if (names.test(entry.name)) files.push(join(path, entry.name));
        } else if (depth < MOST.depth && folders.length < MOST.folders && !SKIPPED.includes(entry.name))
          folders.push({path: join(path, entry.name), depth: depth + 1});
      }
    } catch (error) {
      // A folder of any shape may well have parts that are closed to the user.
      if (depth === 0) skipped?.(error);
    }
  }
  return files;
}

/** A file that is one JSON document has one record: the fields that its start holds. */
function* recordsIn(path: string): Generator {
  if (path.endsWith('.json')) yield parse(bytesAt(path, 0, MOST.documentBytes).toString()) ?? {};
  else for (const {record} of rowsOf(path)) yield record;
}

const uuidOf = (path: string): string | undefined => /\/([0-9a-f-]{36})\.jsonl$/.exec(path)?.[1];

/** Searches the folder `store.home`. Of a conversation's files, the one last written is live. */
export async function looseSources(store: AgentStore): Promise<Source[]> {
  const transcripts = await loadTranscripts(store.agent);
  const identify = (path: string): Pick<Source, 'id' | 'parent'> | undefined => {
    let count = 0;
    for (const record of recordsIn(path)) {
      const found = transcripts.identify?.(record as never);
      if (found !== undefined || ++count === MOST.rows) return found;
    }
    return undefined;
  };
  // Most JSON files are no transcripts, so they are opened only for an agent whose own store has such.
  const hasDocuments = store.agent.resume.store.some(path => /\.json\*?$/.test(path));
  const names = hasDocuments ? /\.(json|jsonl(\.zst)?)$/ : /\.jsonl(\.zst)?$/;
  const sources = (transcripts.identify ? filesIn(store, names) : []).flatMap(path => {
    try {
      const file = fileSource(path);
      const identity = file && identify(path);
      return file && identity && isId(identity.id) ? {...file, ...identity} : [];
    } catch (error) {
      store.skipped?.(error);
      return [];
    }
  });
  // A conversation that was resumed into a new file may begin with the rows of the old one, whose file is here too.
  const uuids = new Set(sources.map(({path}) => uuidOf(path)));
  for (const source of sources) if (uuids.has(source.id)) source.id = uuidOf(source.path) ?? source.id;
  return [
    ...new Map(sources.sort((a, b) => a.updatedAt - b.updatedAt).map(source => [source.id, source])).values(),
  ];
}
