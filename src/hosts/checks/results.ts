/** The shapes of the results that the screen, or a watch, asks a host for. The compiler holds each to its type. */
import * as v from 'valibot';
import {REVIEW_SCOPES} from '../../protocol/commands/review.js';
import type {Result, RouteWithResult} from '../../protocol/results/results.js';
import type {Route} from '../../protocol/routes.js';
import {ON_SETTINGS} from '../../settings/table.js';
import {ATLAS_RESULTS} from './atlas-results.js';
import {
  absolutePath,
  amount,
  count,
  cutTo,
  flag,
  line,
  listOf,
  object,
  orAbsent,
  orNull,
  paneId,
  status,
  text,
  time,
} from './values.js';

const MOST_PANES = 1000;

const opened = object({pane: paneId});
const said = object({said: text});
const lines = listOf(text);
const plan = v.picklist(['ask', 'continue', 'itself', 'stay', 'handed']);
const context = orNull(object({used: amount, size: orNull(amount)}));

const [name, remark] = [cutTo(250), cutTo(500)];

const row = object({
  id: paneId,
  host: v.null(),
  project: cutTo(1000),
  workspace: name,
  title: name,
  tab: name,
  isTabNamed: flag,
  agent: orNull(name),
  status,
  unseen: flag,
  since: time,
  task: orNull(remark),
  detail: orNull(remark),
  doing: orNull(remark),
  gitBranch: orNull(name),
  context,
  limit: orNull(object({resetsAt: orNull(time), plan})),
  asleep: flag,
  lastSeen: v.null(),
});

const event = v.union([
  object({
    time,
    event: v.picklist(['opened', 'closed', 'status', 'turn-start', 'turn-end', 'limit']),
    pane: paneId,
    host: v.null(),
    project: cutTo(1000),
    workspace: name,
    tab: name,
    agent: orNull(name),
    task: orNull(remark),
    status: orAbsent(status),
    detail: v.nullish(remark),
    resetsAt: v.nullish(time),
    setting: orAbsent(v.picklist(ON_SETTINGS)),
  }),
  object({time, event: v.literal('dropped'), count}),
]);

const standing = {status: orNull(status), unseen: flag};
const workspace = object({
  project: line,
  name: line,
  title: line,
  running: flag,
  clients: count,
  layout: orNull(line),
  ...standing,
  tabs: listOf(
    object({
      name: line,
      icon: orNull(line),
      active: flag,
      focus: paneId,
      ...standing,
      panes: listOf(
        object({id: paneId, name: line, agent: orNull(line), cwd: line, ...standing}),
        MOST_PANES,
      ),
    }),
    MOST_PANES,
  ),
});

const heading = {id: line, agent: line, cwd: line, title: text, updated: time};
const summaries = listOf(object({...heading, turns: count, unreadable: orNull(text)}));
const turn = object({
  number: count,
  id: orNull(line),
  time: orNull(line),
  prompt: text,
  answer: text,
  conclusion: text,
  tools: listOf(
    object({
      id: text,
      name: text,
      input: text,
      result: orNull(text),
      error: flag,
      truncated: flag,
      at: amount,
    }),
  ),
  // Only checkpoints read these.
  spans: v.pipe(
    v.unknown(),
    v.transform(() => []),
  ),
  files: lines,
  written: lines,
  subthreads: listOf(object({id: text, report: orNull(text)})),
  compacted: flag,
  interrupted: flag,
  endAt: amount,
  at: amount,
});

const changedFile = {path: line, added: orNull(count), removed: orNull(count)};
const comment = {
  id: count,
  path: line,
  line: count,
  endLine: count,
  text,
  quote: lines,
  removed: flag,
  outdated: flag,
};
const anchor = object({
  line: count,
  lines,
  before: lines,
  after: lines,
  alike: orAbsent(object({count, fit: amount})),
});
const comments = listOf(object({...comment, anchor, file: line}));
const review = object({
  scope: v.picklist(REVIEW_SCOPES),
  title: text,
  folder: line,
  pane: orNull(paneId),
  agent: orNull(line),
  turn: orNull(count),
  turns: listOf(object({number: count, prompt: orNull(text), files: count, changedAt: orNull(time)})),
  changedAt: orNull(time),
  seenAt: orNull(time),
  files: listOf(
    object({
      ...changedFile,
      status: v.picklist(['added', 'deleted', 'modified', 'renamed']),
      oldPath: orNull(line),
      diff: text,
      note: orNull(text),
      folded: flag,
    }),
  ),
  remarks: lines,
  comments,
});

const place = {branch: orNull(line), path: absolutePath};
const worktree = object({
  ...place,
  base: orNull(line),
  ahead: orNull(count),
  behind: orNull(count),
  changed: count,
  landed: flag,
  panes: listOf(paneId),
  files: listOf(object(changedFile)),
  added: count,
  removed: count,
  task: orNull(line),
  agents: listOf(object({pane: paneId, agent: line, status})),
  number: orNull(count),
  missing: flag,
  locked: flag,
  problem: orNull(text),
});
const removed = object({...place, how: v.picklist(['discarded', 'landed']), time, notKept: lines});

const usage = object({
  panes: listOf(
    object({
      id: paneId,
      agent: line,
      conversation: orNull(line),
      tokens: orNull(object({input: amount, cached: amount, output: amount})),
      context,
    }),
  ),
  quotas: listOf(
    object({agent: line, home: line, window: line, usedPercent: amount, resetsAt: orNull(time)}),
  ),
});

const RESULTS: {[To in RouteWithResult]?: v.GenericSchema<unknown, Result<To>>} = {
  ...ATLAS_RESULTS,
  attach: v.undefined(),
  workspaces: listOf(workspace, MOST_PANES),
  folders: listOf(line),
  // The prompt completes these names, and a path among them would be read here.
  layouts: listOf(
    object({
      name: v.pipe(line, v.excludes('/')),
      source: v.picklist(['preset', 'user', 'project']),
      path: line,
    }),
  ),
  'new-tab': opened,
  capture: text,
  'if-program': listOf(line, 1000),
  overview: object({order: listOf(paneId, MOST_PANES), changed: listOf(row, MOST_PANES)}),
  events: listOf(event, 1000),
  limit: v.nullish(v.union([object({resetsAt: orNull(time), plan, detail: text}), object({usage}), opened])),
  history: summaries,
  show: v.union([
    object({head: object(heading)}),
    object({turn}),
    object({unknown: orNull(v.record(text, count))}),
  ]),
  resume: object({pane: paneId, id: line, agent: line}),
  restore: object({lines}),
  review,
  'review show': review,
  'review comment': object(comment),
  'review comments': comments,
  'review send': said,
  'review revert': said,
  'worktree list': v.union([object({present: listOf(worktree)}), object({removed: listOf(removed)})]),
  'worktree start': object({panes: listOf(paneId)}),
};

/** Any other command is run as text, or gives nothing. */
export const resultSchema = (route: Route): v.GenericSchema =>
  (RESULTS as Partial<Record<Route, v.GenericSchema>>)[route] ?? v.undefined();
