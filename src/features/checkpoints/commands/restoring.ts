/** `restore` and `diff`, and the reports that they give. */
import {counted, firstFew} from '../../../base/amounts.js';
import {Failure} from '../../../base/failure.js';
import {shownName, textOf} from '../../../git/snapshots/names.js';
import {patchesOf} from '../../../git/snapshots/patches.js';
import {consent, type Handlers, offScreen} from '../../../mux/commands/call.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {SCOPES} from '../../../protocol/commands/checkpoints.js';
import {usageError} from '../../../protocol/parse-command.js';
import type {RestoredFiles, RestoreReport} from '../../../protocol/results/checkpoints.js';
import {
  approve,
  previewOutcome,
  type Outcome,
  type Proposal,
  withoutPruning,
  warningsOf,
} from '../approval.js';
import {checkArrival} from '../going-back.js';
import {actionOf, type Row} from '../plan.js';
import type {Project} from '../project.js';
import {MEGABYTE} from '../projects.js';
import {cutShort, cutShortNote, finishAndSay, stepsOf, undo, undoProposal} from '../undoing.js';
import {lineOf, missedLines, previewOf, unrestorableNames} from '../wording.js';
import type {CheckpointCall, CheckpointServices} from './call.js';
import {chooseRestore} from './restore-overlay.js';
import {proposalOf, type RestoreRequest} from './restore-proposal.js';
import {
  type CheckpointRef,
  type Focus,
  focusOf,
  lastRestored,
  refNamed,
  refsIn,
  refsOf,
  timelineAt,
} from './targets.js';

type Reporting = CheckpointCall & {flags: {yes?: true}};

const MAX_DIFF_BYTES = 64 * MEGABYTE;
const HOW_TO_CHOOSE = 'To put back more, name the files, or add --all.';

const listed = ({plan, chosen}: Outcome): Row[] => {
  const going = new Set(chosen);
  return plan.rows.filter(row => going.has(row) || row.author !== 'other');
};

function filesIn(outcome: Outcome, diffs: readonly (string[] | undefined)[] = []): RestoredFiles {
  const going = new Set(outcome.chosen);
  const files = listed(outcome).map((row, at) => ({
    path: textOf(row.path),
    action: actionOf(row),
    author: row.author,
    chosen: going.has(row),
    obstacle: row.obstacle ?? null,
    diff: diffs[at]?.join('\n'),
  }));
  const missed = outcome.plan.misses.map(({path, why, by, checkpoint = null}) => ({
    path: textOf(path),
    reason: why,
    author: by,
    checkpoint,
  }));
  return {files, kept: outcome.plan.rows.length - files.length, missed, folder: outcome.root};
}

const hintFor = ({plan, chosen}: Outcome): string[] =>
  chosen.length < plan.rows.filter(({obstacle}) => !obstacle).length ? [HOW_TO_CHOOSE] : [];

async function dryRun(call: Reporting, proposal: Proposal): Promise<RestoreReport> {
  const outcome = await withoutPruning(call, proposal.project, () => previewOutcome(proposal));
  const {title, where = '', plan, besides} = proposal;
  const warnings = plan ? warningsOf(call, proposal) : [];
  const files = plan
    ? [...previewOf(outcome.plan.rows, outcome.chosen), ...hintFor(outcome), ...missedLines(outcome.plan)]
    : [];
  return {
    restored: {...filesIn(outcome), notes: [...warnings, ...besides]},
    lines: [`${title}${where}:`, ...warnings, ...files, ...besides],
  };
}

function report(call: Reporting, outcome: Outcome, {where = '', besides}: Proposal): RestoreReport {
  const moved = besides.length > 0;
  const {plan, chosen} = outcome;
  const what = [
    chosen.length > 0 ? counted(chosen.length, 'file') + where : [],
    moved ? 'the conversation' : [],
  ]
    .flat()
    .join(' and ');
  const {viewer} = call.client;
  const stuck = unrestorableNames(plan);
  // On the screen this one line is the whole result.
  const but = viewer && stuck.length > 0 ? `; not taken back: ${firstFew(stuck)}` : '';
  const unticked = viewer ? ', since no file was ticked' : '';
  const summary = what
    ? `Restored ${what}${but}; "${viewer ? '' : 'reprise '}restore --undo" takes it back`
    : `Nothing was restored${plan.rows.length + stuck.length === 0 ? ', since no file differs' : but || unticked}`;
  const files = plan.rows.length > 0 ? [...previewOf(plan.rows, chosen), ...hintFor(outcome)] : [];
  const details = viewer ? [] : [...files, ...missedLines(plan)];
  return {restored: filesIn(outcome), lines: [...details, summary]};
}

/** `arrived` runs once the pane's agent has the branch open. */
export async function restoreAsRequested(
  call: Reporting,
  request: RestoreRequest,
  arrived?: () => Promise<void>,
): Promise<RestoreReport> {
  const proposal = await proposalOf(call, request);
  const {project} = proposal;
  if (cutShort(project)) throw new Failure(cutShortNote(project));
  const outcome = await withoutPruning(call, project, () => approve(call, proposal));
  if (request.scope !== 'files') await offScreen(call, checkArrival(call, project).then(arrived));
  return report(call, outcome, proposal);
}

async function undoLatest(call: CheckpointCall<'restore'>, focus: Focus): Promise<RestoreReport> {
  const project = lastRestored(focus);
  const where = project === focus.project ? undefined : ` in ${abbreviateHome(project.root)}`;
  const proposal = undoProposal(call, project, where);
  if (call.flags['dry-run']) return dryRun(call, proposal);
  return report(call, await undo(call, project, where), proposal);
}

async function finishLatest(call: CheckpointCall<'restore'>, project: Project): Promise<RestoreReport> {
  const {client, flags} = call;
  const journal = cutShort(project);
  if (!journal) throw new Failure('no restore was cut short in this project');
  const details = [...warningsOf(call, {project}), ...stepsOf(journal)];
  if (flags['dry-run']) return {lines: details};
  await consent({client, flags: client.viewer ? {} : flags}, 'Finish putting the files back?', details);
  return {lines: [await finishAndSay(call, project, journal)]};
}

/** `diff` defaults to the latest checkpoint that was taken by hand or before a turn. */
async function latestRef(call: CheckpointCall, focus: Focus): Promise<CheckpointRef> {
  await timelineAt(call, focus);
  const refs =
    focus.conversation === undefined ? refsIn(focus.project, ({kind}) => kind !== 'safety') : refsOf(focus);
  const ref = refs.findLast(({entry, checkpoint}) => entry.kind === 'named' || checkpoint.when === 'before');
  if (!ref) throw new Failure('there is no checkpoint yet; "reprise checkpoint" takes one');
  return ref;
}

export const RESTORING: Handlers<'restore' | 'diff', CheckpointServices> = {
  async restore(call) {
    const {client, flags} = call;
    const [word, ...files] = call.operands;
    if (word === undefined && !flags.undo && !flags.finish && !client.viewer)
      throw usageError('restore', 'restore needs a CHECKPOINT, --undo or --finish');
    const focus = await focusOf(call);
    if (flags.finish) return finishLatest(call, lastRestored(focus));
    const scope = SCOPES.find(scope => scope === flags.scope) ?? 'files';
    const request = flags.undo
      ? 'undo'
      : word === undefined
        ? await chooseRestore(call, focus)
        : {focus, ref: await refNamed(call, focus, word), scope, all: flags.all, files};
    if (request === 'undo') return undoLatest(call, focus);
    return flags['dry-run']
      ? dryRun(call, await proposalOf(call, request))
      : restoreAsRequested(call, request);
  },

  async *diff(call) {
    const {client, flags} = call;
    const [word, ...files] = call.operands;
    const focus = await focusOf(call);
    const ref = await (word === undefined ? latestRef(call, focus) : refNamed(call, focus, word));

    const proposal = await proposalOf(call, {focus, ref, scope: 'files', all: flags.all, files});
    const {outcome, rows, diffs} = await withoutPruning(call, proposal.project, async () => {
      const outcome = await previewOutcome(proposal);
      // The JSON marks which files are chosen, so it lists those that were not named too.
      const rows =
        files.length > 0 && !flags.json ? outcome.plan.rows.filter(proposal.wanted) : listed(outcome);
      return {outcome, rows, diffs: await patchesOf(proposal.project.repository, rows, MAX_DIFF_BYTES)};
    });
    const going = new Set(outcome.chosen);
    const patches = rows.map((row, at) => ({
      heading: [
        `${going.has(row) ? '' : 'left alone: '}${lineOf(row)}`,
        `--- ${row.from ? `a/${shownName(row.path)}` : '/dev/null'}`,
        `+++ ${row.to ? `b/${shownName(row.path)}` : '/dev/null'}`,
      ],
      body: row.obstacle ? [] : (diffs[at] ?? ['There is too much to show; name this file']),
    }));
    // The JSON has fields for the folder and the count, so it needs no notices of them.
    const notice = (text: string): void => (flags.json ? undefined : client.notice(text));
    if (proposal.where && rows.length > 0) notice(`These files are${proposal.where}`);
    yield {restored: filesIn(outcome, flags.json && diffs), patches, missedLines: missedLines(outcome.plan)};
    const kept = files.length > 0 ? 0 : outcome.plan.rows.length - rows.length;
    if (kept > 0) notice(`Others changed ${counted(kept, 'file')}, which a restore keeps; --all shows them`);
  },
};
