/** Turns a scope into the two trees that a review compares. They last only as long as the work that is given them. */
import {join} from 'node:path';
import {firstFew} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {parseTime} from '../../base/typed-time.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import type {Git} from '../../git/git.js';
import {inScratch} from '../../git/scratch.js';
import {MOST_TEXT_BYTES} from '../../git/tree-diff.js';
import {UserGit} from '../../git/user-git.js';
import {inScratchOf, type LeftOut, treeOfFiles, uncommittedIn} from '../../git/working-tree.js';
import {baseOf, forkPoint, requiredBase, tipOfBase} from '../../git/worktrees/base.js';
import {Checkouts} from '../../git/worktrees/checkouts.js';
import {gitAccessOf, scratchPrefix} from '../../mux/git-access.js';
import {abbreviateHome} from '../../platform/paths.js';
import {REVIEW_SCOPES, type ReviewScope} from '../../protocol/commands/review.js';
import type {Focus} from '../checkpoints/commands/targets.js';
import type {Project} from '../checkpoints/project.js';
import {entriesOf, ownersOf} from '../checkpoints/records.js';
import {nameOfMiss, remarkOnMiss} from '../checkpoints/wording.js';
import type {AnyReviewCall} from './call.js';
import {ownTrees, type Trees} from './own-trees.js';
import type {Gap, Work} from './turns.js';

export interface Comparison extends Trees {
  scope: ReviewScope;
  title: string;
  turn?: number;
  /** The paths are counted from its root. */
  project: Project;
  git: Git;
  /** The trees are of the user's repository, whose filters stand between its objects and the files. */
  isOfRepository: boolean;
}

export interface Subject {
  focus: Focus & {isAgentMeant: boolean};
  /** It takes a reading of the transcript, which a scope of the repository does not wait for. */
  work: Promise<Work>;
}

const LEFT_OUT: Record<LeftOut['why'], string> = {
  large: 'too large to show',
  unreadable: 'cannot be read',
  repository: 'a repository of its own',
};

/** A look holds for a branch of the conversation too, which has the same turns. */
export function seenAtOf({pane, conversation = '', project}: Focus): number | undefined {
  const {conversation: seen, time} = pane?.record.reviewed ?? {};
  return seen === conversation ||
    entriesOf(project, seen).some(entry => ownersOf(entry).includes(conversation))
    ? time
    : undefined;
}

function remarksOn(gaps: readonly Gap[]): string[] {
  const missed = [
    ...new Set(gaps.flatMap(({miss}) => (miss ? `${nameOfMiss(miss)} (${remarkOnMiss(miss)})` : []))),
  ];
  return [
    ...(missed.length > 0 ? [`Also changed, and not shown: ${firstFew(missed, 10)}`] : []),
    ...(gaps.some(({miss}) => !miss)
      ? [
          "This agent was not held while a turn's snapshot was taken, so the turn's first edits may be missing",
        ]
      : []),
  ];
}

/** Why no turn of this folder is being recorded. */
function whyUnrecorded({checkpoints}: AnyReviewCall, {folder}: Focus): string | undefined {
  if (!checkpoints.isWanted(folder)) return 'Checkpoints are switched off, so turns are not recorded';
  return checkpoints.obstacle(folder) ?? checkpoints.problems.get(folder.root);
}

async function scopeOf(call: AnyReviewCall, {focus, work: reading}: Subject): Promise<ReviewScope> {
  const {scope, turn, base, since} = call.flags;
  const given =
    REVIEW_SCOPES.find(each => each === scope) ?? (turn && 'turn') ?? (base && 'branch') ?? (since && 'new');
  if (given) return given;
  const work = await reading;
  const hasTurns =
    focus.conversation !== undefined && (work.turns.length > 0 || whyUnrecorded(call, focus) === undefined);
  if (!hasTurns || (!focus.isAgentMeant && isWorkTreeTop(focus.folder.root))) return 'uncommitted';
  // On the screen, someone who has looked before is shown what is new, if anything is.
  const isNew = call.client.viewer && (work.changes.at(-1)?.time ?? 0) > (seenAtOf(focus) ?? Infinity);
  return isNew ? 'new' : 'conversation';
}

async function startOfBranch(call: AnyReviewCall, root: string): Promise<{commit?: string; title: string}> {
  const checkouts = await Checkouts.read(root, gitAccessOf(call));
  const checkout = checkouts.at(root);
  const {base: given} = call.flags;
  const base = await (given === undefined
    ? checkout && baseOf(checkouts, checkout)
    : requiredBase(checkouts, given));
  const name = checkout?.branch ?? 'HEAD';
  if (!base || !checkout) return {title: `Uncommitted on ${name}, which has no base`};
  // The local branch stands in for a remote base, unless it is the very branch under review.
  const isExact = given !== undefined || base.branch === checkout.branch;
  const commit = await forkPoint(
    checkouts,
    checkout,
    isExact ? base.commit : await tipOfBase(checkouts, base),
  );
  if (commit === undefined) throw new Failure(`${name} and ${base.name} have no history in common`);
  return {commit, title: `${name} against ${base.name}`};
}

async function ofRepository<Result>(
  call: AnyReviewCall,
  {focus: {project}}: Subject,
  scope: ReviewScope,
  use: (comparison: Comparison) => Promise<Result>,
): Promise<Result> {
  const {root} = project;
  if (!isWorkTreeTop(root))
    throw new Failure(
      `${abbreviateHome(root)} is not a git repository; only an agent's turns can be reviewed there`,
    );
  const user = new UserGit(root, gitAccessOf(call));
  const [{commit, title}, head, uncommitted] = await Promise.all([
    scope === 'branch' ? startOfBranch(call, root) : {commit: undefined, title: 'Uncommitted'},
    user.headOrNothing(),
    uncommittedIn(user.reader, {submodules: true}),
  ]);
  return inScratchOf(user, async scratch => {
    const {tree, leftOut} = await treeOfFiles(user, scratch, {uncommitted, mostBytes: MOST_TEXT_BYTES});
    const notes = new Map([
      ...uncommitted.flatMap(({path, kind, isDirty}): [string, string][] =>
        isDirty
          ? [[path, 'has uncommitted changes of its own']]
          : kind === 'unmerged'
            ? [[path, 'has a conflict']]
            : [],
      ),
      ...leftOut.map(({path, why}) => [path, LEFT_OUT[why]] as const),
    ]);
    return use({
      scope,
      title,
      project,
      git: scratch.git,
      trees: [commit ?? head, tree],
      notes,
      remarks: [],
      isOfRepository: true,
    });
  });
}

function turnMeant({flags}: AnyReviewCall, {turns}: Work): number | undefined {
  const [first, last] = [turns[0]?.number, turns.at(-1)?.number];
  if (flags.turn === undefined) return last;
  if (turns.some(({number}) => number === Number(flags.turn))) return Number(flags.turn);
  const known =
    last === undefined
      ? 'none has yet'
      : first === last
        ? `only turn ${last} has`
        : `turns ${first ?? 1} to ${last} have`;
  throw new Failure(`turn ${flags.turn} has no checkpoints; ${known}`);
}

async function ofConversation<Result>(
  call: AnyReviewCall,
  {focus, work: reading}: Subject,
  scope: ReviewScope,
  use: (comparison: Comparison) => Promise<Result>,
): Promise<Result> {
  const work = await reading;
  if (focus.conversation === undefined)
    throw new Failure(`the scope ${scope} is of an agent's work; give its pane with -t`);
  const unrecorded = whyUnrecorded(call, focus);
  if (unrecorded !== undefined && (work.turns.length === 0 || !focus.project.hasGit))
    throw new Failure(unrecorded);
  const turn = scope === 'turn' ? turnMeant(call, work) : undefined;
  const since = scope === 'new' ? (parseTime(call.flags.since ?? '', 0) ?? seenAtOf(focus)) : undefined;
  const isWanted = (each: Gap): boolean =>
    scope === 'turn' ? turn !== undefined && each.turn === turn : each.time > (since ?? 0);
  const wanted = work.changes.filter(isWanted);
  const folders = new Set(wanted.map(({project}) => project));
  const project = folders.has(focus.project) ? focus.project : (wanted.at(-1)?.project ?? focus.project);
  const first = work.turns[0]?.number ?? 1;
  const title = [
    scope === 'turn' && (turn === undefined ? 'No turn yet' : `Turn ${turn}`),
    scope === 'new' && 'New since your last look',
    scope === 'conversation' && `The conversation${first > 1 ? `, from turn ${first} on` : ''}`,
    (folders.size > 1 || project !== focus.project) && `in ${abbreviateHome(project.root)}`,
  ]
    .filter(Boolean)
    .join(', ');
  const {repository} = project;
  const isHere = (change: {project: Project}): boolean => change.project === project;
  project.readers++;
  try {
    await repository.prepare();
    const place = {prefix: scratchPrefix(call.mux), objects: join(repository.folder, 'objects')};
    return await inScratch(repository.git, place, async scratch => {
      const changes = {
        all: work.changes.filter(isHere),
        wanted: wanted.filter(isHere),
        isHistory: scope === 'turn',
      };
      const trees = await ownTrees(repository, scratch, changes);
      const others = [...folders].flatMap(other => (other === project ? [] : abbreviateHome(other.root)));
      const remarks = [
        ...trees.remarks,
        ...(others.length > 0
          ? [`It also changed files in ${others.join(', ')}, which its turns there show`]
          : []),
        ...remarksOn(work.gaps.filter(isWanted)),
      ];
      return use({...trees, remarks, scope, title, turn, project, git: scratch.git, isOfRepository: false});
    });
  } finally {
    project.readers--;
  }
}

export async function withComparison<Result>(
  call: AnyReviewCall,
  subject: Subject,
  use: (comparison: Comparison) => Promise<Result>,
): Promise<Result> {
  const scope = await scopeOf(call, subject);
  return (scope === 'uncommitted' || scope === 'branch' ? ofRepository : ofConversation)(
    call,
    subject,
    scope,
    use,
  );
}
