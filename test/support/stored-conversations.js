// An agent's store, read and branched by the jobs that the server's workers run.
import {readFileSync} from 'node:fs';
import {loadAgents} from '../../dist/agents/registry.js';
import {agentStoreOf} from '../../dist/agents/store.js';
import {loadTranscripts} from '../../dist/agents/parsing/format.js';
import {turnsOf} from '../../dist/agents/parsing/turns.js';
import {JOBS} from '../../dist/transcripts/jobs.js';
import {scratchFolder} from './scratch-folder.js';
import {writeLines} from './transcripts.js';

export async function all(job, input) {
  const results = [];
  for await (const result of JOBS[job](input)) results.push(result);
  return results;
}

/** The turns of a conversation, and what else was learned of it. One with no source has no turns. */
export async function readingOf({agentStore, source}) {
  const [about, turns] = [{}, []];
  const steps = source ? (await loadTranscripts(agentStore.agent)).steps(source, agentStore) : [];
  for await (const turn of turnsOf(steps, about)) turns.push(turn);
  return {...about, unknown: Object.fromEntries(about.unknown ?? []), turns};
}

/** `version` is the place of an entry among the agent's `versions`. */
export function storeIn(env, agent, {cwd = '/shop', version = 0} = {}) {
  const declared = loadAgents().get(agent);
  const agentStore = agentStoreOf({...declared, ...declared.versions[version]}, {cwd}, env);
  const sources = async () => (await all('sources', [agentStore]))[0];
  const sourceOf = async id => (await sources()).find(source => source.id === id);
  const locate = async id => ({agentStore, source: await sourceOf(id)});
  const read = async id => readingOf(await locate(id));
  return {
    home: env.HOME,
    agentStore,
    sources,
    sourceOf,
    locate,
    read,
    turnsOf: async id => (await read(id)).turns,
    write: (path, lines) => writeLines(`${agentStore.home}/${path}`, lines),
    textOf: async id => readFileSync((await sourceOf(id)).path, 'utf8'),
    looseIn: async folder => [
      ...(await all('locations', [{agentStore: {...agentStore, home: folder}, holds: 'files'}]))[0],
    ],
    /** Resolves to the id of a branch with the turns before this one, or with all. */
    async cutBefore(id, {at: before} = {at: Infinity}, to = cwd) {
      return (await all('branch', {...(await locate(id)), before, from: cwd, to}))[0];
    },
  };
}

/** An empty one, in a scratch home. */
export const store = (t, agent, options) => storeIn({HOME: scratchFolder(t)}, agent, options);

export const said = turns => turns.map(({prompt, answer}) => `${prompt} / ${answer}`);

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
