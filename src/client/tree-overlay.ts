/** Every project's workspaces, tabs and panes. Choosing one goes there, reviving it if need be. */
import {abbreviateHome} from '../platform/paths.js';
import type {WorkspaceListing} from '../protocol/screen-state.js';
import type {ScreenContext} from './screen-commands.js';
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

function itemsOf(workspace: WorkspaceListing, folded: boolean): Item<Branch>[] {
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
      keywords: abbreviateHome(project),
      value,
    },
    ...below,
  ];
}

export async function chooseFromTree(
  {screen, command}: ScreenContext,
  {folded}: {folded: boolean},
): Promise<void> {
  const workspaces = JSON.parse(await command(['workspaces', '--json'])) as WorkspaceListing[];
  const items = workspaces
    .sort((a, b) => Number(b.running) - Number(a.running) || a.title.localeCompare(b.title))
    .flatMap(workspace => itemsOf(workspace, folded));
  const preview = async ({workspace: {running, project, tabs}, pane}: Branch): Promise<string[]> => {
    if (!running)
      return [
        abbreviateHome(project),
        'Stopped. Enter revives it.',
        '',
        ...tabs.map(({name, panes}) => `${name}: ${panes.map(pane => pane.name).join(', ')}`),
      ];
    return (await command(['capture', '-t', pane], {hold: false}).catch(() => '')).split('\n');
  };
  const selected = ({pane, level}: Branch): boolean =>
    pane === screen.state?.focus && level === (folded ? 'workspace' : 'tab');
  const chosen = await screen.open<Branch>(
    host =>
      new Picker({title: 'Workspaces', items, action: 'go', selected, preview, previewsScreen: true}, host),
  );
  if (chosen) await command(['attach', '-t', chosen.pane]);
}
