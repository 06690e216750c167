/** Every project's workspaces, tabs and panes, the recent projects and any folder. Choosing one goes there, starting it if need be. */
import {basename} from 'node:path';
import {paneOn, splitTarget} from '../base/host-name.js';
import type {WorkspaceListing} from '../protocol/results/mux.js';
import {type HostListing, hostText} from '../protocol/results/overview.js';
import type {ScreenContext} from './screen-context.js';
import {LiveSearch} from './ui/live-search.js';
import {type Item, Picker} from './ui/picker.js';
import {markOf, STATUS_LOOKS} from './ui/theme.js';

interface Branch {
  host: string | null;
  workspace: WorkspaceListing;
  /** The pane that it leads to. */
  pane: string;
  level: 'workspace' | 'tab' | 'pane';
}

/** A path is `typed` if Enter came before the folders that it could mean were listed. */
type Choice = Branch | {folder: string} | {typed: string} | {listing: HostListing};

interface Placed {
  host: string | null;
  workspace: WorkspaceListing;
  isDown?: boolean;
}

const BROWSE = {typed: '~/'};

function statusText(of: Parameters<typeof markOf>[0]): string {
  return `${markOf(of)} ${STATUS_LOOKS[of.status ?? 'unknown'].words}`.trim();
}

function itemsOf(
  {workspace, host, isDown}: Placed,
  folded: boolean,
  {server, screen}: ScreenContext,
): Item<Branch>[] {
  const {tabs, running, project} = workspace;
  const title = host === null ? workspace.title : `${host}:${workspace.title}`;
  const branch = (pane: string, level: Branch['level']): Branch => ({
    host,
    workspace,
    pane: splitTarget(pane).id,
    level,
  });
  const below = tabs.flatMap((tab, index): Item<Branch>[] => {
    const name = [tab.icon, tab.name].filter(Boolean).join(' ');
    const panes = tab.panes.map(pane => ({
      label: `      ${pane.id} ${pane.name}`,
      fullLabel: `${title} › ${name} › ${pane.id} ${pane.name}`,
      detail: statusText(pane),
      value: branch(pane.id, 'pane'),
      folded: folded || tab.panes.length === 1,
    }));
    return [
      {
        label: `  ${index + screen.settings.baseIndex} ${name}`,
        fullLabel: `${title} › ${name}`,
        detail: statusText(tab),
        value: branch(tab.focus, 'tab'),
        folded,
      },
      ...panes,
    ];
  });
  const value = branch(tabs.find(({active}) => active)?.focus ?? '', 'workspace');
  return [
    {
      label: title,
      detail: isDown ? 'host is down' : running ? statusText(workspace) : 'stopped',
      keywords: server.shortPath(project),
      value,
    },
    ...below,
  ];
}

const isPath = (query: string): boolean => /^(~|\.\.?)(\/|$)|^\//.test(query);

/** Its results are the folders that a typed path could mean. */
function folderSearch({call, server}: ScreenContext): LiveSearch<Item<Choice>> {
  return new LiveSearch(async (query, found) => {
    for (const folder of isPath(query) ? await call('folders', {operands: [query]}, {hold: false}) : []) {
      const label = server.shortPath(folder);
      found({label, completion: label.replace(/\/?$/, '/'), value: {folder}});
    }
  });
}

async function previewOf({server, servers, call}: ScreenContext, choice: Choice): Promise<string[]> {
  if ('listing' in choice) return [hostText(choice.listing), 'Enter opens the home folder there.'];
  if ('typed' in choice) return ['Or type a path that starts with ~, / or .'];
  if ('folder' in choice) return [server.shortPath(choice.folder), 'Enter opens its project.'];
  const {running, project, tabs} = choice.workspace;
  const {host, pane: target} = choice;
  if (running && servers.isLinkedTo(host))
    return (
      await call('capture', {flags: {target}}, {hold: false, host, shows: false}).catch(() => '')
    ).split('\n');
  return [
    server.shortPath(project),
    running ? 'Enter goes there.' : 'Stopped. Enter brings it back.',
    '',
    ...tabs.map(({name, panes}) => `${name}: ${panes.map(pane => pane.name).join(', ')}`),
  ];
}

/** Only the server in view is asked itself. What is known of the other hosts comes from this machine's, which never waits for one. */
async function survey({
  call,
  servers,
}: ScreenContext): Promise<{placed: Placed[]; hosts: HostListing[]; recent: string[]}> {
  const {host: shown} = servers.shown;
  const unlessDown = (error: unknown): undefined => {
    if (servers.isLinkedTo(shown)) throw error;
    return undefined;
  };
  const [inView, recent = [], own, hosts] = await Promise.all([
    call('workspaces').catch(unlessDown),
    call('folders').catch(unlessDown),
    shown === null ? [] : call('workspaces', {}, {host: null, shows: false}),
    servers.hasHosts ? call('hosts', {}, {host: null, shows: false}) : [],
  ]);
  const others = hosts.filter(({name}) => name !== shown || !inView);
  const on = (host: string | null, workspaces: WorkspaceListing[], isDown = false): Placed[] =>
    workspaces
      .sort((a, b) => Number(b.running) - Number(a.running) || a.title.localeCompare(b.title))
      .map(workspace => ({host, workspace, isDown}));
  const placed = [
    ...on(shown, inView ?? []),
    ...on(null, own),
    ...others.flatMap(({name, state, workspaces}) => on(name, workspaces, state !== 'up')),
  ];
  return {
    placed,
    hosts: others,
    recent: recent.filter(folder => !inView?.some(({project}) => project === folder)),
  };
}

export async function chooseFromTree(context: ScreenContext, {folded}: {folded: boolean}): Promise<void> {
  const {screen, server, servers, call} = context;
  const {placed, hosts, recent} = await survey(context);
  const items: Item<Choice>[] = [
    ...placed.flatMap(each => itemsOf(each, folded, context)),
    ...hosts.map(listing => ({
      label: `${listing.name}:~`,
      detail: listing.state === 'up' ? 'host' : `host is ${listing.state}`,
      value: {listing},
    })),
    ...recent.map(folder => ({
      label: basename(folder) || folder,
      detail: 'recent',
      keywords: server.shortPath(folder),
      value: {folder},
    })),
    {label: 'Open a folder…', value: BROWSE},
  ];
  const search = folderSearch(context);
  const pick = (): Promise<Choice | undefined> =>
    screen.open<Choice>(
      host =>
        new Picker(
          {
            title: 'Workspaces',
            items,
            action: 'go',
            selected: choice =>
              'pane' in choice &&
              paneOn(choice.host, choice.pane) === servers.focus &&
              choice.level === (folded ? 'workspace' : 'tab'),
            preview: choice => previewOf(context, choice),
            previewsScreen: true,
            search,
            literal: typed => (isPath(typed) ? {typed} : undefined),
          },
          host,
        ),
    );
  let chosen = await pick();
  while (chosen === BROWSE) {
    search.ask(BROWSE.typed);
    chosen = await pick();
  }
  search.ask('');
  if (!chosen) return;
  if ('pane' in chosen)
    await call('attach', {flags: {target: chosen.pane}}, {host: chosen.host, shows: true});
  else if ('listing' in chosen) await call('attach', {}, {host: chosen.listing.name, shows: true});
  else if ('folder' in chosen) await call('attach', {flags: {directory: chosen.folder}});
  else {
    const [directory = chosen.typed] = await call('folders', {operands: [chosen.typed]});
    await call('attach', {flags: {directory}});
  }
}
