/** Turns a layout file into tabs. The commands of a project's own file run only once they are trusted. */
import {resolve} from 'node:path';
import {quote} from 'shlex';
import {Failure} from '../base/failure.js';
import {didYouMean} from '../base/nearest.js';
import {spelledOut} from '../base/printable.js';
import {abbreviateHome, canonical, expandHome} from '../platform/paths.js';
import {JsonFile, readText} from '../settings/json-file.js';
import {isLayoutPath, layoutSources, PROJECT_LAYOUT, projectLayoutFile} from '../settings/layout-sources.js';
import {installedFile} from '../storage/installation.js';
import {type Layout, type LayoutPane, layoutPanes, parseLayout, toTree} from '../workspace/layout-file.js';
import {pathHere, readFromClient} from './caller-files.js';
import type {Mux} from './mux.js';
import type {PaneSpec, TabSpec} from './new-panes.js';
import {askTrust} from './trust.js';
import type {Client} from './view/viewer.js';

export interface LoadedLayout extends Layout {
  /** Its name, or its file's path. */
  name: string;
  trusted: boolean;
}

interface LayoutRequest {
  /** A name, or a path from `cwd`. */
  layout: string;
  project: string;
  cwd: string;
  trust: boolean;
}

/** Returns undefined for a pane that runs nothing of the file's choosing. */
function commandOf({command, agent, args = []}: LayoutPane): string | undefined {
  const line = command ?? (args.length > 0 ? [agent ?? '', ...args].map(quote).join(' ') : undefined);
  return line && spelledOut(line);
}

async function isTrusted(
  {store}: Mux,
  client: Client,
  {project, trust}: LayoutRequest,
  {text, commands}: {text: string; commands: string[]},
): Promise<boolean> {
  const file = abbreviateHome(projectLayoutFile(project));
  const question = (hasChanged: boolean): string =>
    `${hasChanged ? 'The layout file has changed. ' : ''}Run these commands from ${file}?`;
  if (await askTrust(store, client, {key: project, text, question, commands, isGiven: trust})) return true;
  client.notice(
    `The commands in ${file} did not run; "reprise --layout ${PROJECT_LAYOUT}" shows them and asks`,
  );
  return false;
}

export async function loadLayout(mux: Mux, client: Client, request: LayoutRequest): Promise<LoadedLayout> {
  const {layout, project, cwd} = request;
  const sources = layoutSources(mux.config.folder, project);
  const named = sources.find(({name}) => name === layout);
  const here = named?.path ?? (isLayoutPath(layout) ? pathHere(client, layout) : layout);
  const path = here === undefined ? layout : resolve(cwd, expandHome(here));
  const text = here === undefined ? await readFromClient(client) : readText(path);
  if (text === undefined) {
    if (isLayoutPath(layout)) throw new Failure(`there is no layout file ${path}`);
    // If the presets are gone, that is the thing to say.
    installedFile('layouts');
    const names = sources.map(({name}) => name);
    throw new Failure(`there is no layout "${layout}"${didYouMean(layout, names)}`);
  }
  const {tabs} = parseLayout(new JsonFile(path, text), [...mux.config.agents.keys()]);
  if (here === undefined || canonical(path) !== canonical(projectLayoutFile(project)))
    return {name: named?.name ?? path, tabs, trusted: true};
  const commands = tabs.flatMap(layoutPanes).flatMap(pane => {
    const command = commandOf(pane);
    return command ? `${command}${pane.cwd ? `   (in ${spelledOut(pane.cwd)})` : ''}` : [];
  });
  return {name: PROJECT_LAYOUT, tabs, trusted: await isTrusted(mux, client, request, {text, commands})};
}

export function layoutTabs({store, config}: Mux, {tabs, trusted}: LoadedLayout, project: string): TabSpec[] {
  const specOf = (pane: LayoutPane, cwd: string): PaneSpec => {
    const shell: PaneSpec = {kind: 'shell', cwd, argv: []};
    const command = commandOf(pane);
    if (command && !trusted) return {...shell, note: `not trusted, so not run: ${command}`};
    if (pane.command) return {kind: 'script', cwd, argv: [pane.command]};
    if (pane.agent === undefined) return shell;
    const agent = config.agent(pane.agent);
    // The pane becomes a shell if its agent is not installed, which only the user's shell may be able to tell.
    return {kind: 'agent', agent: agent.id, cwd, argv: pane.args ?? []};
  };
  return tabs.map(tab => {
    const panes = new Map<string, PaneSpec>();
    const tree = toTree(tab, (pane, folders) => {
      const id = store.newPaneId();
      panes.set(id, specOf(pane, resolve(project, ...folders.map(folder => expandHome(folder)))));
      return id;
    });
    return {name: tab.name, icon: tab.icon, tree, panes};
  });
}
