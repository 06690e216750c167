/** Takes back a project's latest restore, and settles one that a crash cut short. */
import {counted} from '../../base/amounts.js';
import {Cancelled, Failure, messageOf} from '../../base/failure.js';
import {localTime} from '../../base/local-time.js';
import {shownName} from '../../git/snapshots/names.js';
import type {Client} from '../../mux/view/viewer.js';
import type {Workspace} from '../../mux/workspace.js';
import {abbreviateHome} from '../../platform/paths.js';
import {approve, type RestoreCall, type Outcome, type Proposal, withoutPruning} from './approval.js';
import {finish, restore, type RestoreServices, reverseOf} from './going-back.js';
import {actionOf, planUndo} from './plan.js';
import type {Project} from './project.js';
import type {Journal} from './records.js';
import {markRestoreDone} from './restore.js';
import {removeDrafts} from './writing.js';

const PREVIEWED_STEPS = 50;

export const cutShort = ({records: {restore}, restoring}: Project): Journal | undefined =>
  restore && !restore.done && !restoring ? restore : undefined;

export const cutShortNote = ({root}: Project): string =>
  `A restore in ${abbreviateHome(root)} was cut short; "reprise restore --finish" completes it, and "reprise restore --undo" takes it back`;

export const stepsOf = ({steps}: Journal): string[] =>
  steps.map(step => `${actionOf(step)}  ${shownName(step.path)}`);

export function undoProposal(services: RestoreServices, project: Project, where?: string): Proposal {
  const journal = project.records.restore;
  if (!journal) throw new Failure(`there is no restore to undo in ${abbreviateHome(project.root)}`);
  const move = reverseOf(services, journal);
  return {
    project,
    where,
    title: `Undo the restore of ${localTime(journal.time)}`,
    plan:
      journal.steps.length > 0
        ? () => planUndo(project, journal, services.checkpoints.projects.limits)
        : undefined,
    wanted: () => true,
    besides: move
      ? [`Pane ${move.pane} goes back to the conversation that it had. An unsent draft will be lost.`]
      : [],
    stops: move?.pane,
    carryOut: (plan, rows) =>
      restore(services, project, {
        plan,
        rows,
        conversations: [],
        move,
        askedFor: journal.askedFor,
        note: 'the restore is undone',
      }),
  };
}

export async function undo(call: RestoreCall, project: Project, where?: string): Promise<Outcome> {
  const proposal = undoProposal(call, project, where);
  if (call.client.caller.screen)
    proposal.title = `Undo what was taken back at ${localTime(project.records.restore?.time ?? 0)}`;
  const outcome = await withoutPruning(call, project, () => approve(call, proposal));
  // A restore that was cut short before it touched a file has nothing to undo, and is only marked as done.
  const journal = outcome.plan.rows.length === 0 && cutShort(project);
  if (journal) await removeDrafts(project.root, journal).then(() => markRestoreDone(project, journal));
  return outcome;
}

export async function finishAndSay(
  services: RestoreServices,
  project: Project,
  journal: Journal,
): Promise<string> {
  const left = await finish(services, project, journal);
  return `The restore is finished${left.length > 0 ? `, but for ${counted(left.length, 'file')} that changed since: ${left.join(', ')}` : ''}`;
}

async function offer(
  services: RestoreServices,
  client: Client,
  project: Project,
  journal: Journal,
): Promise<void> {
  const preview = (what: string): string[] => [what, '', ...stepsOf(journal).slice(0, PREVIEWED_STEPS)];
  const choices = [
    {label: 'Decide later', preview: preview('Some of these may be done, and some not:')},
    {
      label: 'Finish it',
      preview: preview('Does the rest of these, but for any file that has changed since:'),
    },
    {label: 'Undo it', preview: preview('Takes back those of these that were done:')},
  ];
  const title = `Putting files back in ${abbreviateHome(project.root)} was cut short`;
  const chosen = client.caller.screen ? await client.request('choose', {title, choices}) : null;
  if (cutShort(project) !== journal) return;
  if (chosen === 1) client.notice(await finishAndSay(services, project, journal));
  else if (chosen === 2) await undo({...services, client, flags: {}}, project);
}

/** Offers to finish or undo the cut-short restores of a workspace that is opening. No failure here may stop that. */
export async function offerToSettle(
  services: RestoreServices,
  {panes, record}: Workspace,
  client: Client,
): Promise<void> {
  const {checkpoints} = services;
  const roots = new Set([
    record.project,
    ...[...panes.values()].map(pane => checkpoints.folderOf(pane).root),
  ]);
  for (const root of [...roots].filter(root => checkpoints.projects.has(root))) {
    const tell = (error: unknown): undefined => {
      if (!(error instanceof Cancelled)) client.notice(messageOf(error));
    };
    const project = await checkpoints.of({root, env: client.caller.env}).catch(tell);
    const journal = project && cutShort(project);
    if (journal) await offer(services, client, project, journal).catch(tell);
    if (project && cutShort(project)) client.notice(cutShortNote(project));
  }
}
