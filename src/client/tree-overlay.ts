/** Every project's workspaces, tabs and panes. Choosing one goes there, reviving it if need be. */
import type {WorkspaceListing} from '../protocol/results/mux.js';
import type {ScreenContext, ServerFacts} from './screen-context.js';
import {type Item, Picker} from './ui/picker.js';
import {markOf, STATUS_LOOKS} from './ui/theme.js';

interface Branch {
  workspace: WorkspaceListing;
  /** The pane that it leads to. */
  pane: string;
  level: 'workspace' | 'tab' | 'pane';
}

function statusText(of: Parameters<typeof markOf>[0]): string {
  return `${markOf(of)} ${STATUS_LOOKS[of.status ?? 'unknown'].words}`.trim();
}

function itemsOf(workspace: WorkspaceListing, folded: boolean, server: ServerFacts): Item<Branch>[] {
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
        label: `  ${index + 1} ${name}`,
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

export async function chooseFromTree(
  {screen, server, call}: ScreenContext,
  {folded}: {folded: boolean},
): Promise<void> {
  const workspaces = await call('workspaces');
  const items = workspaces
    .sort((a, b) => Number(b.running) - Number(a.running) || a.title.localeCompare(b.title))
    .flatMap(workspace => itemsOf(workspace, folded, server));
  const preview = async ({workspace: {running, project, tabs}, pane}: Branch): Promise<string[]> => {
    if (!running)
      return [
        server.shortPath(project),
        'Stopped. Enter revives it.',
        '',
        ...tabs.map(({name, panes}) => `${name}: ${panes.map(pane => pane.name).join(', ')}`),
      ];
    return (await call('capture', {flags: {target: pane}}, {hold: false}).catch(() => '')).split('\n');
  };
  const selected = ({pane, level}: Branch): boolean =>
    pane === screen.state?.focus && level === (folded ? 'workspace' : 'tab');
  const chosen = await screen.open<Branch>(
    host =>
      new Picker({title: 'Workspaces', items, action: 'go', selected, preview, previewsScreen: true}, host),
  );
  if (chosen) await call('attach', {flags: {target: chosen.pane}});
}
