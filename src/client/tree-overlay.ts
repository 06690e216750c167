/** Every project's workspaces, tabs and panes, the recent projects and any folder. Choosing one goes there, starting it if need be. */
import {basename} from 'node:path';
import type {WorkspaceListing} from '../protocol/results/mux.js';
import type {ScreenContext} from './screen-context.js';
import {LiveSearch} from './ui/live-search.js';
import {type Item, Picker} from './ui/picker.js';
import {markOf, STATUS_LOOKS} from './ui/theme.js';

interface Branch {
  workspace: WorkspaceListing;
  /** The pane that it leads to. */
  pane: string;
  level: 'workspace' | 'tab' | 'pane';
}

/** A path is `typed` if Enter came before the folders that it could mean were listed. */
type Choice = Branch | {folder: string} | {typed: string};

const BROWSE = {typed: '~/'};

function statusText(of: Parameters<typeof markOf>[0]): string {
  return `${markOf(of)} ${STATUS_LOOKS[of.status ?? 'unknown'].words}`.trim();
}

function itemsOf(
  workspace: WorkspaceListing,
  folded: boolean,
  {server, screen}: ScreenContext,
): Item<Branch>[] {
  const {title, tabs, running, project} = workspace;
  const branch = (pane: string, level: Branch['level']): Branch => ({workspace, pane, level});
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
      detail: running ? statusText(workspace) : 'stopped',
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

async function previewOf({server, call}: ScreenContext, choice: Choice): Promise<string[]> {
  if ('typed' in choice) return ['Or type a path that starts with ~, / or .'];
  if ('folder' in choice) return [server.shortPath(choice.folder), 'Enter opens its project.'];
  const {running, project, tabs} = choice.workspace;
  if (running)
    return (await call('capture', {flags: {target: choice.pane}}, {hold: false}).catch(() => '')).split('\n');
  return [
    server.shortPath(project),
    'Stopped. Enter brings it back.',
    '',
    ...tabs.map(({name, panes}) => `${name}: ${panes.map(pane => pane.name).join(', ')}`),
  ];
}

export async function chooseFromTree(context: ScreenContext, {folded}: {folded: boolean}): Promise<void> {
  const {screen, server, call} = context;
  const [workspaces, recent] = await Promise.all([call('workspaces'), call('folders')]);
  const items: Item<Choice>[] = [
    ...workspaces
      .sort((a, b) => Number(b.running) - Number(a.running) || a.title.localeCompare(b.title))
      .flatMap(workspace => itemsOf(workspace, folded, context)),
    ...recent
      .filter(folder => !workspaces.some(({project}) => project === folder))
      .map(folder => ({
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
              choice.pane === screen.state?.focus &&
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
  if ('pane' in chosen) await call('attach', {flags: {target: chosen.pane}});
  else if ('folder' in chosen) await call('attach', {flags: {directory: chosen.folder}});
  else {
    const [directory = chosen.typed] = await call('folders', {operands: [chosen.typed]});
    await call('attach', {flags: {directory}});
  }
}
