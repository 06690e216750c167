import {counted, lineCounts} from '../../base/amounts.js';
import {localTime} from '../../base/local-time.js';
import {abbreviateHome} from '../../platform/paths.js';
import {asJson, asLines, columns, optional, tableOf, text, textOrJson} from './format.js';

export interface ChangedFile {
  path: string;
  /** Both are null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface WorktreeListing {
  /** It is null with a detached HEAD. */
  branch: string | null;
  path: string;
  base: string | null;
  ahead: number | null;
  behind: number | null;
  /** How many files have changes that are not committed. */
  changed: number;
  landed: boolean;
  panes: string[];
  /** These are all of its work since it left its base, committed or not. */
  files: ChangedFile[];
  added: number;
  removed: number;
  /** Worktrees that were started together, to try one task, have the same. */
  task: string | null;
  agents: {pane: string; agent: string; status: string}[];
  /** Its panes' REPRISE_WORKTREE_NUMBER, once it has had a pane. */
  number: number | null;
  /** Its folder is gone. */
  missing: boolean;
  locked: boolean;
  /** Why it could not be looked at. */
  problem: string | null;
}

export interface RemovedListing {
  branch: string | null;
  path: string;
  how: 'discarded' | 'landed';
  time: string;
  notKept: string[];
}

export type WorktreeList = {present: WorktreeListing[]} | {removed: RemovedListing[]};

/** `lines` say in words what happened, or with --dry-run what would. */
export interface WorktreeReport {
  lines: string[];
  facts: {branch: string | null; path: string; base?: string; commit?: string | null; notKept: string[]};
}

export const worktreeName = ({branch, path}: {branch: string | null; path: string}): string =>
  branch ?? `(detached) ${path.split('/').at(-1) ?? ''}`;

/** What tells a try from the others of its task, which is its agent. */
export function tryName(worktree: WorktreeListing): string {
  const [name, shared] = [worktreeName(worktree), `${worktree.task ?? ''}-`];
  return worktree.task !== null && name.startsWith(shared) ? name.slice(shared.length) : name;
}

export const workOf = (worktree: WorktreeListing): string =>
  worktree.files.length > 0
    ? `${counted(worktree.files.length, 'file')} ${lineCounts(worktree)}`
    : 'no changes';

export const fileCounts = ({added, removed}: Omit<ChangedFile, 'path'>): string =>
  added === null || removed === null ? 'binary' : lineCounts({added, removed});

const stateOf = ({missing, problem, landed}: WorktreeListing): string =>
  missing ? 'folder gone' : problem !== null ? 'unreadable' : landed ? 'yes' : 'no';

function listText(list: WorktreeList): string {
  if ('removed' in list)
    return tableOf(list.removed, {
      BRANCH: worktreeName,
      HOW: ({how}) => how,
      TIME: ({time}) => localTime(time),
      FOLDER: ({path}) => abbreviateHome(path),
    });
  return tableOf(list.present, {
    BRANCH: worktreeName,
    BASE: ({base}) => base?.replace(/^([0-9a-f]{8})[0-9a-f]{32,}$/, '$1') ?? null,
    AHEAD: ({ahead}) => ahead,
    BEHIND: ({behind}) => behind,
    CHANGED: ({changed}) => changed,
    WORK: workOf,
    LANDED: stateOf,
    PANES: ({panes}) => panes.join(' ') || null,
    FOLDER: ({path}) => abbreviateHome(path),
  });
}

/** A row for each file that any of them changed, and a column for each worktree. */
export function comparisonText(worktrees: readonly WorktreeListing[]): string {
  const byPath = worktrees.map(({files}) => new Map(files.map(file => [file.path, fileCounts(file)])));
  const paths = [...new Set(byPath.flatMap(counts => [...counts.keys()]))].sort();
  const isOneTask = worktrees.every(({task}) => task === worktrees[0]?.task);
  const heads = worktrees.map(isOneTask ? tryName : worktreeName);
  return columns([
    ['FILE', ...heads],
    ...paths.map(path => [path, ...byPath.map(counts => counts.get(path) ?? '-')]),
    ['In all', ...worktrees.map(workOf)],
  ]);
}

const list = textOrJson<WorktreeList>(listText, value =>
  asJson('removed' in value ? value.removed : value.present),
);
const report = optional(
  textOrJson<WorktreeReport>(
    ({lines}) => asLines(lines),
    ({facts}) => asJson(facts),
  ),
);

export const WORKTREE_FORMATS = {
  worktree: list,
  'worktree list': list,
  'worktree start': text<{panes: string[]}>(({panes}, {screen}) => (screen ? '' : asLines(panes))),
  'worktree compare': textOrJson<WorktreeListing[]>(comparisonText),
  'worktree land': report,
  'worktree discard': report,
  'worktree recover': report,
};
