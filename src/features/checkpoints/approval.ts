/** Puts a plan to the user and carries out what they approve. A file that changes in between is put to them again. */
import {Cancelled} from '../../base/failure.js';
import {shownName} from '../../git/snapshots/names.js';
import {patchesOf} from '../../git/snapshots/patches.js';
import {consent} from '../../mux/commands/call.js';
import {Pane} from '../../mux/pane/pane.js';
import type {Client} from '../../mux/view/viewer.js';
import type {RestoreServices} from './going-back.js';
import {actionOf, feasible, KEEPS_CHANGING, type Plan, type Row} from './plan.js';
import type {Project} from './project.js';
import {MEGABYTE} from './projects.js';
import {
  explanationOf,
  explanationOfMiss,
  missedLines,
  nameOfMiss,
  previewOf,
  remarkOn,
  remarkOnMiss,
} from './wording.js';
import {ChangedMeanwhile} from './writing.js';

export interface RestoreCall extends RestoreServices {
  client: Client;
  flags: {yes?: true};
}

export interface Proposal {
  project: Project;
  /** It reads like "Restore files to …", and becomes the question. */
  title: string;
  /** It reads like " in ~/shop", and is set only if the user could take another folder to be meant. */
  where?: string;
  /** There is no plan if no file is to be touched. */
  plan: (() => Promise<Plan>) | undefined;
  wanted: (row: Row) => boolean;
  /** The user has picked these changes already, so they are shown as a diff, with nothing to tick. */
  isPicked?: boolean;
  /** What happens to a conversation. With no such line and no file, there is nothing to ask. */
  besides: string[];
  /** The pane whose agent is to be stopped. */
  stops?: string;
  carryOut: (plan: Plan, rows: Row[]) => Promise<void>;
}

export interface Outcome {
  /** The folder that the plan is of. */
  root: string;
  plan: Plan;
  chosen: Row[];
}

const NO_FILES: Plan = {rows: [], misses: [], now: undefined, folders: []};
const REVIEWED_BYTES = 4 * MEGABYTE;
/** With --yes nobody can decline, so a restore whose files keep changing ends after this many tries. */
const MAX_TRIES = 10;
/** A file that has changed under this many plans, as a build's log does, is left so that the rest can go back. */
const MAX_CHANGES = 2;

const keyOf = ({path, from, to}: Row): string => [from, to, path].join();

export function warningsOf(
  {checkpoints}: RestoreServices,
  {project, stops}: Pick<Proposal, 'project' | 'stops'>,
): string[] {
  return checkpoints
    .workingIn(project.root)
    .filter(owner => !(owner instanceof Pane && owner.id === stops))
    .map(
      owner =>
        `Warning: ${owner instanceof Pane ? `the agent in pane ${owner.id}` : String(owner)} is working in this folder.`,
    );
}

/** Nothing is pruned while a plan is in use. */
export async function withoutPruning<Result>(
  {checkpoints, client}: Pick<RestoreCall, 'checkpoints' | 'client'>,
  project: Project,
  work: () => Promise<Result>,
): Promise<Result> {
  project.readers++;
  try {
    return await work();
  } finally {
    project.readers--;
    checkpoints.pruner.changed(project, client.caller.env);
  }
}

export async function previewOutcome({project, plan: planned, wanted}: Proposal): Promise<Outcome> {
  const plan = (await planned?.()) ?? NO_FILES;
  return {root: project.root, plan, chosen: feasible(plan.rows.filter(wanted))};
}

/** Resolves to the rows that the user has ticked. */
async function review(
  client: Client,
  {project, title, where = ''}: Proposal,
  {plan, chosen}: Outcome,
  asked: {warnings: string[]; isFinal: boolean},
): Promise<Row[]> {
  const ticked = new Set(chosen);
  const rank = (row: Row): number => (ticked.has(row) ? 0 : row.author === 'other' ? 2 : 1);
  const rows = plan.rows.toSorted((a, b) => rank(a) - rank(b));
  const diffs = await patchesOf(project.repository, rows, REVIEWED_BYTES);
  const files = rows.map((row, at) => ({
    name: shownName(row.path),
    action: actionOf(row),
    remark: remarkOn(row),
    ticked: ticked.has(row),
    foreign: row.author === 'other',
    stuck: row.obstacle !== undefined,
    diff: [
      explanationOf(row) ?? [],
      row.obstacle ? [] : (diffs[at] ?? 'There is too much to show here; "reprise diff" has it'),
    ].flat(),
  }));
  const missed = plan.misses.map(miss => ({
    name: nameOfMiss(miss),
    action: 'change' as const,
    remark: `stays: ${remarkOnMiss(miss)}`,
    ticked: false,
    foreign: false,
    stuck: true,
    diff: explanationOfMiss(miss),
  }));
  const answer = await client.request('review', {
    title: title + where,
    files: [...files, ...missed],
    ...asked,
  });
  if (!answer) throw new Cancelled();
  return answer.flatMap(at => rows[at] ?? []);
}

async function diffLines({project}: Proposal, rows: readonly Row[]): Promise<string[]> {
  const patches = await patchesOf(project.repository, rows, REVIEWED_BYTES);
  return rows.flatMap((row, at) => [`${actionOf(row)}  ${shownName(row.path)}`, ...(patches[at] ?? [])]);
}

/** What is shown with the question. */
async function detailsOf(
  proposal: Proposal,
  {plan, chosen}: Pick<Outcome, 'plan' | 'chosen'>,
  {warnings, screen}: {warnings: string[]; screen: boolean},
): Promise<string[]> {
  const {besides} = proposal;
  const files = proposal.isPicked
    ? await diffLines(proposal, chosen)
    : proposal.plan
      ? previewOf(plan.rows, chosen)
      : [];
  const missed = missedLines(plan);
  // The warnings must stay in view: an overlay shows the start of a long list, and a terminal its end.
  return (
    screen
      ? [warnings, besides, missed, missed.length > 0 ? [''] : [], files]
      : [files, missed, besides, warnings]
  ).flat();
}

export async function approve(call: RestoreCall, proposal: Proposal): Promise<Outcome> {
  const {client, flags} = call;
  const {title, where = '', besides} = proposal;
  const {screen} = client.caller;
  // On the screen --yes could come from a key binding, and no setting may consent for the user.
  const yes = screen ? undefined : flags.yes;
  const ticks = new Map<string, boolean>();
  const changes = new Map<string, number>();
  let latest = new Map<string, Row['from']>();
  /** `interrupter` is a file that changed in the middle of the restore. */
  const look = async (interrupter?: string): Promise<Outcome> => {
    const {plan, root} = await previewOutcome(proposal);
    const changed = plan.rows.filter(({path, from}) => latest.has(path) && latest.get(path) !== from);
    for (const path of new Set([...changed.map(row => row.path), interrupter ?? []].flat()))
      changes.set(path, (changes.get(path) ?? 0) + 1);
    latest = new Map(plan.rows.map(({path, from}) => [path, from]));
    for (const row of plan.rows)
      if ((changes.get(row.path) ?? 0) >= MAX_CHANGES) row.obstacle ??= KEEPS_CHANGING;
    return {
      root,
      plan,
      chosen: feasible(plan.rows.filter(row => ticks.get(keyOf(row)) ?? proposal.wanted(row))),
    };
  };
  for (let [tries, outcome] = [1, await look()]; ; tries++) {
    const {plan} = outcome;
    const warningsNow = (): string[] => (proposal.plan ? warningsOf(call, proposal) : []);
    const asked = {warnings: warningsNow(), isFinal: besides.length === 0};
    const ticked =
      screen && !proposal.isPicked && plan.rows.length + plan.misses.length > 0
        ? await review(client, proposal, outcome, asked)
        : undefined;
    const chosen = ticked ? feasible(ticked) : outcome.chosen;
    const going = new Set(chosen.map(keyOf));
    for (const row of plan.rows) ticks.set(keyOf(row), going.has(keyOf(row)));
    if (chosen.length === 0 && besides.length === 0) return {...outcome, chosen};
    const warnings = warningsNow();
    // The list of files is the question, unless there is something to say that it did not show.
    const isApproved =
      asked.isFinal &&
      ticked?.length === chosen.length &&
      warnings.every(warning => asked.warnings.includes(warning));
    if (!isApproved)
      await consent(
        {client, flags: {yes}},
        `${title}${where}?`,
        await detailsOf(proposal, {plan, chosen}, {warnings, screen}),
      );
    if (yes && tries === 1) for (const warning of warnings) client.notice(warning);
    if (!yes) outcome = await look();
    if (client.gone.aborted) throw new Cancelled();
    try {
      if (outcome.chosen.length === going.size && outcome.chosen.every(row => going.has(keyOf(row)))) {
        await proposal.carryOut(outcome.plan, outcome.chosen);
        return outcome;
      }
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || (yes && tries === MAX_TRIES)) throw error;
      outcome = await look(error.path);
    }
    if (!yes) client.notice('Files changed after that preview, so here it is again');
  }
}
