// One agent's store in a scratch home, read and branched as the server's workers do it.
import {readFileSync} from 'node:fs';
import {loadAgents} from '../../dist/agents/registry.js';
import {placeOf} from '../../dist/agents/store.js';
import {loadTranscripts} from '../../dist/agents/transcripts/format.js';
import {turnsOf} from '../../dist/agents/transcripts/turns.js';
import {JOBS} from '../../dist/conversations/jobs.js';
import {looseSources} from '../../dist/conversations/loose-files.js';
import {writeLines} from './transcripts.js';

async function all(results) {
  const list = [];
  for await (const result of results) list.push(result);
  return list;
}

export function conversationStore(agent, {home, cwd}) {
  const declared = loadAgents().get(agent);
  const place = placeOf({...declared, ...declared.versions[0]}, {cwd}, {HOME: home});
  const sources = async () => (await all(JOBS.sources([place])))[0];
  const sourceOf = async id => (await sources()).find(source => source.id === id);
  const readSource = async source => {
    const about = {};
    const steps = source ? (await loadTranscripts(place.agent)).steps(source, place) : [];
    const turns = await all(turnsOf(steps, about));
    return {...about, turns, unknown: Object.fromEntries(about.unknown ?? [])};
  };
  const read = async id => readSource(await sourceOf(id));
  return {
    place,
    sources,
    sourceOf,
    readSource,
    read,
    turnsOf: async id => (await read(id)).turns,
    write: (path, lines) => writeLines(`${place.home}/${path}`, lines),
    textOf: async id => readFileSync((await sourceOf(id)).path, 'utf8'),
    looseIn: folder => looseSources({...place, home: folder}),
    /** Resolves to the id of a branch with the turns before this one, or with all. */
    async cutBefore(id, {at: before} = {at: Infinity}) {
      return (await all(JOBS.branch({place, source: await sourceOf(id), before, from: cwd, to: cwd})))[0];
    },
  };
}

/** A turn in a line: its prompt, a sign for how each call ended, and its flags. */
export const outline = ({prompt, tools, interrupted, compacted}) =>
  [
    prompt,
    tools.map(({result, error}) => (result === null ? '?' : error ? '✗' : '✓')).join(''),
    interrupted && 'interrupted',
    compacted && 'compacted',
  ]
    .filter(Boolean)
    .join(' | ');
