/** Atlas's sources, and the agents' own commands that open it. */
import {existsSync, mkdirSync, readFileSync, rmSync} from 'node:fs';
import {dirname, join, resolve} from 'node:path';
import {type AgentStore, storeOf} from '../../../agents/store.js';
import {Failure} from '../../../base/failure.js';
import {didYouMean} from '../../../base/nearest.js';
import {consent, type Handlers} from '../../../mux/commands/call.js';
import {pathOf} from '../../../mux/commands/targets.js';
import {abbreviateHome, canonical, expandHome, isFolder} from '../../../platform/paths.js';
import type {SourceListing} from '../../../protocol/atlas/cards.js';
import {writeDurably} from '../../../storage/durable-file.js';
import {installedFile} from '../../../storage/installation.js';
import {storesOf} from '../../conversations/agent-stores.js';
import type {AtlasCall, AtlasServices} from './call.js';

const templateOf = ({agent}: AgentStore): Buffer =>
  readFileSync(installedFile(`hooks/${agent.integration?.template ?? ''}`));

/** The part of the store's path that all conversations share. An agent's home may be the user's own. */
function sharedPath(agentStore: AgentStore): string {
  const {folder, paths} = storeOf(agentStore);
  return resolve(folder, expandHome(paths[0]?.replace(/[^/]*[*{].*/, '') ?? ''));
}

function integrationOf(agentStore: AgentStore): SourceListing['integration'] {
  const {integration} = agentStore.agent;
  if (!integration) return null;
  const path = join(agentStore.home, integration.path);
  const state = existsSync(path)
    ? readFileSync(path).equals(templateOf(agentStore))
      ? 'enabled'
      : 'outdated'
    : 'absent';
  return {command: integration.command, path, state};
}

/** Gives each agent's first store, which is the one that the caller's environment names. */
async function agentStoresOf({mux, client}: AtlasCall): Promise<AgentStore[]> {
  const stores = (await storesOf(mux, client.caller)).map(({agentStore}) => agentStore);
  return stores.filter(
    agentStore => stores.find(({agent}) => agent.id === agentStore.agent.id) === agentStore,
  );
}

async function listings(call: AtlasCall): Promise<SourceListing[]> {
  const {folders, off} = call.canvases.sources.chosen;
  const agents = (await agentStoresOf(call)).map(agentStore => {
    const {id, name, icon} = agentStore.agent;
    const [path, integration] = [sharedPath(agentStore), integrationOf(agentStore)];
    return {id, kind: 'agent' as const, name, icon, path, integration};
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

async function switchSource(call: AtlasCall, word: string, on: boolean): Promise<void> {
  const {sources} = call.canvases;
  const ids = (await listings(call)).map(({id}) => id);
  const id = [word, canonical(pathOf(call, word))].find(id => ids.includes(id));
  if (id === undefined) throw new Failure(`there is no source "${word}"${didYouMean(word, ids)}`);
  sources.chosen = {
    ...sources.chosen,
    off: [...sources.chosen.off.filter(other => other !== id), ...(on ? [] : [id])],
  };
}

async function integrationNamed(
  call: AtlasCall,
  id: string,
): Promise<NonNullable<SourceListing['integration']> & {agentStore: AgentStore}> {
  const {name} = call.mux.config.agent(id);
  const agentStore = (await agentStoresOf(call)).find(({agent}) => agent.id === id);
  const integration = agentStore && integrationOf(agentStore);
  if (!agentStore || !integration) throw new Failure(`Reprise has no command to install in ${name}`);
  return {...integration, agentStore};
}

type SourceAction = 'sources' | 'add' | 'remove' | 'enable' | 'disable' | 'install' | 'uninstall';

export const SOURCES: Handlers<`atlas ${SourceAction}`, AtlasServices> = {
  'atlas sources': listings,

  'atlas add'(call) {
    const {sources} = call.canvases;
    const folder = canonical(pathOf(call, call.operands[0]));
    if (!isFolder(folder)) throw new Failure(`${folder} is not a folder`);
    sources.chosen = {...sources.chosen, folders: [...new Set([...sources.chosen.folders, folder])]};
  },

  'atlas remove'(call) {
    const {sources} = call.canvases;
    const {folders, off} = sources.chosen;
    const folder = canonical(pathOf(call, call.operands[0]));
    if (!folders.includes(folder))
      throw new Failure(`${folder} is not an added folder; "reprise atlas sources" lists them`);
    sources.chosen = {
      folders: folders.filter(other => other !== folder),
      off: off.filter(other => other !== folder),
    };
  },

  'atlas enable': call => switchSource(call, call.operands[0], true),
  'atlas disable': call => switchSource(call, call.operands[0], false),

  async 'atlas install'(call) {
    const {agentStore, path, state, command} = await integrationNamed(call, call.operands[0]);
    if (state === 'outdated')
      await consent(call, `${abbreviateHome(path)} differs from Reprise's. Replace it?`);
    mkdirSync(dirname(path), {recursive: true});
    await writeDurably(canonical(path), templateOf(agentStore));
    return {command, agentName: agentStore.agent.name};
  },

  async 'atlas uninstall'(call) {
    const {path, state} = await integrationNamed(call, call.operands[0]);
    if (state === 'outdated')
      await consent(call, `${abbreviateHome(path)} differs from Reprise's. Delete it?`);
    rmSync(path, {force: true});
  },
};
