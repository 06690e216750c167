/** What is stored of every workspace, in `workspaces.json`. Only `Store.update` changes a record, so each is read-only. */
import * as v from 'valibot';
import type {Handle} from '../base/handle.js';
import {RESTING} from '../base/status.js';
import type {DocumentFormat} from '../storage/document.js';
import {ARRANGEMENTS} from './arrangements.js';
import {panesOf, type Tree} from './split-tree.js';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const paneId = v.pipe(v.string(), v.regex(/^%\d+$/));

const tree: v.GenericSchema<Tree> = v.union([
  paneId,
  v.object({
    direction: v.picklist(['row', 'column']),
    children: v.pipe(
      v.array(v.object({size: v.pipe(v.number(), v.gtValue(0)), tree: v.lazy(() => tree)})),
      v.minLength(2),
    ),
  }),
]);

const home = v.optional(v.union([v.string(), v.record(v.string(), v.string())]));

export const handleSchema = v.object({
  agent: v.string(),
  id: v.string(),
  cwd: v.string(),
  home,
  recorded: v.boolean(),
  fork: v.optional(v.boolean()),
}) satisfies v.GenericSchema<Handle>;

/** What a pane's agent has become since its launch. `agents/setup.ts` describes the fields. */
const setup = v.object({
  at: v.number(),
  startedIn: v.optional(v.string()),
  variables: v.optional(v.record(v.string(), v.string())),
  /** The changes are sealed, since an option may hold a secret. */
  changes: v.optional(v.string()),
});

/** The usage limit that the pane's agent last hit. `features/limits/limits.ts` describes the fields. */
const limit = v.object({
  conversation: v.string(),
  at: v.number(),
  resetsAt: v.nullable(v.number()),
  choice: v.optional(v.picklist(['continue', 'stay', 'handed'])),
  handedTo: v.optional(paneId),
  isOver: v.optional(v.boolean()),
});

/** It is there while a queued prompt has a time. */
const schedule = v.object({
  /** For each queued prompt, when it is due, in milliseconds since 1970. */
  times: v.array(v.nullable(v.number())),
  /** Those prompts were meant for this conversation. */
  conversation: v.optional(v.string()),
  isHeld: v.boolean(),
});

const quota = v.object({window: v.string(), usedPercent: v.number(), resetsAt: v.nullable(v.number())});

const pane = v.object({
  id: paneId,
  /** A `command` is argv that ran once; a `script` is a layout's shell text, which reruns on revival. */
  kind: v.picklist(['shell', 'command', 'script', 'agent']),
  cwd: v.string(),
  /** The folder as it was typed, through any symbolic links. It only spells `$PWD`, and `cwd` says where the pane is. */
  pwd: v.optional(v.string()),
  agent: v.optional(v.string()),
  /** The command, the script or the agent's options, sealed, since any of them may hold a secret. */
  words: v.optional(v.string()),
  setup: v.optional(setup),
  /** A new worktree's setup command, sealed. It is here until it has run, so that one that a crash cut short runs again. */
  setupCommand: v.optional(v.string()),
  /** The line that the pane's shell is running, or that waits at its prompt, sealed. */
  commandLine: v.optional(v.string()),
  handle: v.optional(handleSchema),
  /** A conversation that the pane had and does not resume by itself. */
  aside: v.optional(handleSchema),
  /** That conversation failed to resume, and is tried again while the one that replaced it is empty. */
  retryAside: v.optional(v.boolean()),
  /** What chose the agent's store, which holds even before there is a handle. */
  home,
  /** The agent had a prompt, and its conversation was not learned. */
  prompted: v.optional(v.boolean()),
  /** The agent is asleep, with this status. */
  asleep: v.optional(v.picklist(RESTING)),
  /** The goal and the queued prompts are sealed. */
  goal: v.optional(v.string()),
  queue: v.optional(v.string()),
  schedule: v.optional(schedule),
  /** Some agents tell the size of their context only to a hook, and so not again after a revival. */
  contextSize: v.optional(v.object({agent: v.string(), size: v.number()})),
  limit: v.optional(limit),
  /** The review's comments that are yet to be sent, sealed. */
  comments: v.optional(v.string()),
  /** The user has reviewed that conversation's changes up to this time. */
  reviewed: v.optional(v.object({conversation: v.string(), time: v.number()})),
});

export const storedSetupSchema = v.pick(pane, ['cwd', 'words', 'setup']);

const tab = v.object({
  name: v.string(),
  icon: v.optional(v.string()),
  tree,
  focus: paneId,
  lastFocus: v.optional(paneId),
  zoomed: v.boolean(),
  arrangement: v.optional(v.picklist(ARRANGEMENTS)),
});

const workspace = v.pipe(
  v.object({
    project: v.string(),
    /** Recognises the project's folder after a rename. */
    folderIdentity: v.optional(v.string()),
    name: v.string(),
    layout: v.optional(v.string()),
    /** The user stopped it, so a screen that reconnects does not bring it back as it does after a crash. */
    stoppedOnPurpose: v.optional(v.boolean()),
    /** The area that its tabs last had. */
    size: v.object({cols: count, rows: count}),
    activeTab: count,
    tabs: v.array(tab),
    panes: v.array(pane),
  }),
  v.check(({tabs, panes, activeTab}) => {
    const placed = tabs.flatMap(({tree}) => panesOf(tree)).sort();
    const focused = tabs.every(({tree, focus}) => panesOf(tree).includes(focus));
    return (
      activeTab < tabs.length &&
      focused &&
      placed.join() ===
        panes
          .map(({id}) => id)
          .sort()
          .join()
    );
  }),
);

const state = v.object({
  version: v.literal(1),
  nextPane: count,
  /** The hash of each file that the user trusted: a layout's under its project, and any other under its own path. */
  trusted: v.record(v.string(), v.string()),
  /** Only release 0.1.0 writes this. For each conversation on which a headless turn left other permissions: the arguments for those before it, and after. */
  policies: v.optional(
    v.record(v.string(), v.object({before: v.array(v.string()), after: v.array(v.string())})),
  ),
  /** The renames of projects' folders, oldest first. Setups and transcripts from before one still name the old folder. */
  moves: v.optional(v.array(v.object({from: v.string(), to: v.string(), at: v.number()}))),
  /** The worktrees that have been seen, sealed, by the id of the key. */
  worktrees: v.optional(v.record(v.string(), v.string())),
  /** The number that each worktree's panes get, by its folder. */
  worktreeNumbers: v.optional(v.record(v.string(), count)),
  /** Titles that a restore put back and imported records, sealed, by conversation. */
  annotations: v.optional(v.record(v.string(), v.string())),
  /** The folders that the user added to Atlas, and the agents and folders that are switched off there. */
  sources: v.optional(v.object({folders: v.array(v.string()), off: v.array(v.string())})),
  /** Panes that have closed, and may still have scrollback to delete. */
  closedPanes: v.optional(v.array(paneId)),
  /** What each agent last reported of its quota. `home` is the folder of its login, which tells accounts apart. */
  quotas: v.optional(
    v.array(v.object({agent: v.string(), home: v.string(), at: v.number(), windows: v.array(quota)})),
  ),
  /** A client that attaches shows the sidebar. */
  sidebar: v.optional(v.boolean()),
  /** A launch has mentioned `import-tmux`, or it has been run. */
  toldOfTmux: v.optional(v.boolean()),
  /** The workspaces that clients have shown, the latest first. One stays here after its last pane has closed. */
  recent: v.optional(v.array(v.object({project: v.string(), name: v.string()}))),
  /** What each host was last known to run, sealed. */
  hosts: v.optional(v.string()),
  workspaces: v.array(workspace),
});

type DeepReadonly<Value> = Value extends Tree
  ? Value
  : {readonly [Key in keyof Value]: DeepReadonly<Value[Key]>};

export type PaneRecord = DeepReadonly<v.InferOutput<typeof pane>>;
export type LimitRecord = NonNullable<PaneRecord['limit']>;
export type StoredSetup = DeepReadonly<v.InferOutput<typeof storedSetupSchema>>;
export type TabRecord = DeepReadonly<v.InferOutput<typeof tab>>;
export type WorkspaceRecord = DeepReadonly<v.InferOutput<typeof workspace>>;
export type State = DeepReadonly<v.InferOutput<typeof state>>;

/** What names a workspace. */
export type Address = Pick<WorkspaceRecord, 'project' | 'name'>;

export const STATE_FORMAT: DocumentFormat<State> = {
  version: 1,
  parse: value => v.parse(state, value),
  empty: () => ({version: 1, nextPane: 1, trusted: {}, workspaces: []}),
};
