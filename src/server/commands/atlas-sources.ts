/** Atlas's sources, and the agents' own commands that open it. */
import {existsSync, mkdirSync, readFileSync, rmSync} from 'node:fs';
import {dirname, join, resolve} from 'node:path';
import type {SourceListing} from '../../atlas/cards.js';
import {type Place, storeOf} from '../../agents/store.js';
import {Failure} from '../../model/failure.js';
import {didYouMean} from '../../model/nearest.js';
import {writeDurably} from '../../storage/durable-file.js';
import {installedFile} from '../../storage/installation.js';
import {abbreviateHome, canonical, expandHome} from '../../storage/paths.js';
import {isFolder} from '../../storage/project.js';
import {storesOf} from '../agent-stores.js';
import {type Call, consent, printListing} from './call.js';
import {pathOf} from './targets.js';

type Sourcing = Call<'atlas'>;

const templateOf = ({agent}: Place): Buffer =>
  readFileSync(installedFile(`hooks/${agent.integration?.template ?? ''}`));

/** The part of the store's path that all conversations share. An agent's home may be the user's own. */
function sharedPath(place: Place): string {
  const {folder, paths} = storeOf(place);
  return resolve(folder, expandHome(paths[0]?.replace(/[^/]*[*{].*/, '') ?? ''));
}

function integrationOf(place: Place): SourceListing['integration'] {
  const {integration} = place.agent;
  if (!integration) return null;
  const path = join(place.home, integration.path);
  const state = existsSync(path)
    ? readFileSync(path).equals(templateOf(place))
      ? 'enabled'
      : 'outdated'
    : 'absent';
  return {command: integration.command, path, state};
}

/** One for each agent: the store that the caller's environment names. */
async function placesOf({server, client}: Sourcing): Promise<Place[]> {
  const places = (await storesOf(server, client.caller)).map(({place}) => place);
  return places.filter(place => places.find(({agent}) => agent.id === place.agent.id) === place);
}

async function listings(call: Sourcing): Promise<SourceListing[]> {
  const {folders, off} = call.server.atlas.sources.chosen;
  const agents = (await placesOf(call)).map(place => {
    const {id, name, icon} = place.agent;
    return {
      id,
      kind: 'agent' as const,
      name,
      icon,
      path: sharedPath(place),
      integration: integrationOf(place),
    };
  });
  const added = folders.map(id => ({
    id,
    kind: 'folder' as const,
    name: abbreviateHome(id),
    icon: null,
    path: id,
    integration: null,
  }));
  return [...agents, ...added].map(source => ({...source, enabled: !off.includes(source.id)}));
}

async function switchSource(call: Sourcing, word: string, on: boolean): Promise<void> {
  const {sources} = call.server.atlas;
  const ids = (await listings(call)).map(({id}) => id);
  const id = [word, canonical(pathOf(call, word))].find(id => ids.includes(id));
  if (id === undefined) throw new Failure(`there is no source "${word}"${didYouMean(word, ids)}`);
  sources.chosen = {
    ...sources.chosen,
    off: [...sources.chosen.off.filter(other => other !== id), ...(on ? [] : [id])],
  };
}

async function integrationNamed(
  call: Sourcing,
  id: string,
): Promise<NonNullable<SourceListing['integration']> & {place: Place}> {
  const {name} = call.server.config.agent(id);
  const place = (await placesOf(call)).find(({agent}) => agent.id === id);
  const integration = place && integrationOf(place);
  if (!place || !integration) throw new Failure(`Reprise has no command to install in ${name}`);
  return {...integration, place};
}

export const SOURCE_ACTIONS = {
  async sources(call: Sourcing): Promise<void> {
    await printListing<SourceListing>(call, await listings(call), {
      SOURCE: ({id, kind, name}) => (kind === 'agent' ? id : name),
      ON: ({enabled}) => (enabled ? 'yes' : 'no'),
      INTEGRATION: ({integration}) => integration && `${integration.command} ${integration.state}`,
      PLACE: ({path}) => abbreviateHome(path),
    });
  },

  add(call: Sourcing, [given = '']: string[]): void {
    const {sources} = call.server.atlas;
    const folder = canonical(pathOf(call, given));
    if (!isFolder(folder)) throw new Failure(`${folder} is not a folder`);
    sources.chosen = {...sources.chosen, folders: [...new Set([...sources.chosen.folders, folder])]};
  },

  remove(call: Sourcing, [given = '']: string[]): void {
    const {sources} = call.server.atlas;
    const {folders, off} = sources.chosen;
    const folder = canonical(pathOf(call, given));
    if (!folders.includes(folder))
      throw new Failure(`${folder} is not an added folder; "reprise atlas sources" lists them`);
    sources.chosen = {
      folders: folders.filter(other => other !== folder),
      off: off.filter(other => other !== folder),
    };
  },

  enable: (call: Sourcing, [word = '']: string[]) => switchSource(call, word, true),
  disable: (call: Sourcing, [word = '']: string[]) => switchSource(call, word, false),

  async install(call: Sourcing, [id = '']: string[]): Promise<void> {
    const {place, path, state, command} = await integrationNamed(call, id);
    if (state === 'outdated')
      await consent(call, `${abbreviateHome(path)} differs from Reprise's. Replace it?`);
    mkdirSync(dirname(path), {recursive: true});
    await writeDurably(canonical(path), templateOf(place));
    await call.print(`Installed ${command} in ${place.agent.name}\n`);
  },

  async uninstall(call: Sourcing, [id = '']: string[]): Promise<void> {
    const {path, state} = await integrationNamed(call, id);
    if (state === 'outdated')
      await consent(call, `${abbreviateHome(path)} differs from Reprise's. Delete it?`);
    rmSync(path, {force: true});
  },
};
