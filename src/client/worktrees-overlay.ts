/** The repository's worktrees on the screen, and what can be done with each. */
import {paneOn} from '../base/host-name.js';
import {counted} from '../base/amounts.js';
import {printable} from '../base/printable.js';
import {NEW_WORKTREE} from '../protocol/commands/review.js';
import {
  comparisonText,
  fileCounts,
  type RemovedListing,
  tryName,
  workOf,
  type WorktreeListing,
  worktreeName,
} from '../protocol/results/worktrees.js';
import type {ScreenContext} from './screen-context.js';
import {Dialog} from './ui/dialog.js';
import {type Item, Picker} from './ui/picker.js';
import {cutStart} from './ui/text.js';

/** Running one resolves to whether the list is to be shown again. */
interface Entry {
  preview: string[];
  run: () => Promise<boolean>;
}

/** Runs a command line as the prompt would. */
type Run = (words: string[]) => Promise<void>;

const MOST_PREVIEWED = 40;
/** This leaves room for the preview at 80 columns. The tries of one task differ at their ends. */
const LONGEST_LABEL = 26;

function stateOf(worktree: WorktreeListing): string {
  const {missing, problem, landed, agents} = worktree;
  if (missing || problem !== null) return missing ? 'folder gone' : 'unreadable';
  const busy = agents.find(({status}) => status === 'blocked' || status === 'working');
  return [busy && (busy.status === 'blocked' ? '!' : '●'), landed ? 'landed' : workOf(worktree)]
    .filter(Boolean)
    .join(' ');
}

function describe(
  {server}: ScreenContext,
  worktree: WorktreeListing,
  tries: readonly WorktreeListing[],
): string[] {
  const {base, ahead, behind, changed, panes, agents, files, problem, path} = worktree;
  const paneLine = (id: string): string => {
    const {agent = '', status = ''} = agents.find(({pane}) => pane === id) ?? {};
    return `Pane ${id} ${agent} ${status}`;
  };
  return [
    problem ??
      (base === null ? 'No base' : `From ${base.slice(0, 40)}: ${ahead ?? 0} ahead, ${behind ?? 0} behind`),
    ...(changed > 0 ? [`${counted(changed, 'file')} uncommitted`] : []),
    ...panes.map(paneLine),
    '',
    ...(tries.length > 1 ? [...tries.map(each => `${tryName(each)}: ${workOf(each)}`), ''] : []),
    ...files.slice(0, MOST_PREVIEWED).map(file => `${file.path}  ${fileCounts(file)}`),
    '',
    server.shortPath(path),
  ];
}

const choose = (
  {screen}: ScreenContext,
  title: string,
  items: Item<Entry>[],
  selected?: string,
): Promise<Entry | undefined> =>
  screen.open<Entry>(
    host =>
      new Picker(
        {
          ...{title, items, action: 'choose'},
          preview: ({preview}) => preview,
          selected: entry =>
            selected !== undefined &&
            items.some(({value, keywords}) => value === entry && keywords === selected),
        },
        host,
      ),
  );

function actionsFor(
  context: ScreenContext,
  worktree: WorktreeListing,
  tries: readonly WorktreeListing[],
  run: Run,
): Item<Entry>[] {
  const {call, screen} = context;
  const {path, branch, base, landed, missing, agents, panes} = worktree;
  const target = agents[0]?.pane;
  const action = (label: string, preview: string, work: Entry['run']): Item<Entry> => ({
    label,
    value: {preview: [preview], run: work},
  });
  const command =
    (...words: string[]) =>
    (): Promise<boolean> =>
      run(words).then(() => false);
  const discard = action(
    'Discard',
    'Close its panes and remove it, after a preview. It can be recovered.',
    command('worktree', 'discard', path),
  );
  const compare = action(
    `Compare the ${tries.length} tries`,
    'The files that each has changed, side by side.',
    async () => {
      const lines = comparisonText(tries).trimEnd().split('\n');
      await screen.open<true>(host => new Dialog({title: worktree.task ?? '', lines}, host));
      return true;
    },
  );
  const others = [
    action(
      'Review',
      `Read its work against ${base ?? 'its base'}.`,
      command('review', '--scope', 'branch', ...(target ? ['-t', target] : ['-C', path])),
    ),
    ...(tries.length > 1 ? [compare] : []),
    action(
      panes.length > 0 ? 'Go to its pane' : 'Open a shell in it',
      context.server.shortPath(path),
      async () => {
        const pane = target ?? panes[0];
        await (pane
          ? context.jumps.goTo(paneOn(context.servers.shown.host, pane))
          : call('new-tab', {flags: {cwd: path, name: branch ?? undefined}}));
        context.guardQuestion();
        return false;
      },
    ),
    action(
      'Land by a merge',
      'Keep its commits, and remove it. A preview comes first.',
      command('worktree', 'land', path),
    ),
    action(
      'Land as one commit',
      'Squash its work, and remove it. A preview comes first.',
      command('worktree', 'land', '--squash', path),
    ),
  ];
  return missing ? [discard] : landed ? [discard, ...others] : [...others, discard];
}

function recovery(context: ScreenContext, removed: RemovedListing, command: Run): Item<Entry> {
  const {how, time, notKept, path} = removed;
  const preview = [
    'Enter brings it back, with its branch and all its work.',
    ...(notKept.length > 0 ? ['', `Not kept: ${notKept.join(', ')}`] : []),
    '',
    context.server.shortPath(path),
  ];
  const run = (): Promise<boolean> => command(['worktree', 'recover', time]).then(() => true);
  return {
    label: printable(worktreeName(removed)),
    detail: `${how} ${context.server.ago(time)} ago`,
    value: {preview, run},
  };
}

export async function chooseFromWorktrees(context: ScreenContext, command: Run): Promise<void> {
  const {call} = context;
  for (let last: string | undefined, isAgain = true; isAgain;) {
    const [list, gone] = await Promise.all([
      call('worktree list'),
      call('worktree list', {flags: {removed: true}}),
    ]);
    const [present, removed] = ['present' in list ? list.present : [], 'removed' in gone ? gone.removed : []];
    const items = present.map((worktree): Item<Entry> => {
      const label = printable(worktreeName(worktree));
      const tries = present.filter(({task}) => task !== null && task === worktree.task);
      const run = async (): Promise<boolean> => {
        last = label;
        return (
          (await (await choose(context, label, actionsFor(context, worktree, tries, command)))?.run()) ?? true
        );
      };
      if (worktree.panes.includes(context.screen.state?.focus ?? '')) last ??= label;
      return {
        label: cutStart(label, LONGEST_LABEL),
        keywords: label,
        detail: stateOf(worktree),
        value: {preview: describe(context, worktree, tries), run},
      };
    });
    const start: Entry = {
      preview: NEW_WORKTREE.preview,
      run: () => call('worktree start').then(() => false),
    };
    const recover: Entry = {
      preview: removed.slice(0, MOST_PREVIEWED).map(worktreeName),
      run: async () =>
        (await (
          await choose(
            context,
            'Removed worktrees',
            removed.map(each => recovery(context, each, command)),
          )
        )?.run()) ?? true,
    };
    items.push({label: NEW_WORKTREE.label, value: start});
    if (removed.length > 0)
      items.push({label: 'Recover…', detail: `${removed.length} removed`, value: recover});
    isAgain = (await (await choose(context, 'Worktrees', items, last))?.run()) ?? false;
  }
}
