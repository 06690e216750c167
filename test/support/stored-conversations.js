// An agent's store in a scratch home, read and branched by the jobs that the server runs.
import {loadAgents} from '../../dist/agents/registry.js';
import {placeOf} from '../../dist/agents/store.js';
import {loadTranscripts} from '../../dist/agents/transcripts/format.js';
import {turnsOf} from '../../dist/agents/transcripts/turns.js';
import {JOBS} from '../../dist/conversations/jobs.js';
import {scratchFolder} from './scratch-folder.js';
import {writeLines} from './transcripts.js';

export async function all(job, input) {
  const results = [];
  for await (const result of JOBS[job](input)) results.push(result);
  return results;
}

/** The turns of a conversation, and what else was learned of it. */
export async function readingOf({place, source}) {
  const [about, turns] = [{}, []];
  for await (const turn of turnsOf((await loadTranscripts(place.agent)).steps(source, place), about))
    turns.push(turn);
  return {...about, unknown: Object.fromEntries(about.unknown ?? []), turns};
}

export function store(t, id) {
  const home = scratchFolder(t);
  const declared = loadAgents().get(id);
  const place = placeOf({...declared, ...declared.versions[0]}, {cwd: '/shop'}, {HOME: home});
  const locate = async id => ({
    place,
    source: (await all('sources', [place]))[0].find(source => source.id === id),
  });
  return {
    home,
    place,
    locate,
    write: (path, lines) => writeLines(`${place.home}/${path}`, lines),
    turns: async id => all('turns', {located: await locate(id)}),
  };
}

export const said = turns => turns.map(({prompt, answer}) => `${prompt} / ${answer}`);
