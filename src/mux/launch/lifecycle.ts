/**
 * A pane's life, as a state machine with no I/O. `Launcher` holds the state, and carries out the effects.
 *
 *   new → planning → queued → running → ending → exited, or planning again
 *             ↕         ↓
 *           asking    failed
 *
 * From `running`, or from `new` at a revival, an agent may go to `asleep`. A relaunch wakes it.
 *
 * A relaunch leads from any of these through `stopping` to `planning`, and a close through `closing` to `closed`.
 * Both begin a new attempt. Work that waits reports back with the attempt that began it, and is ignored if that is over.
 */
import type {Launch} from '../../base/handle.js';
import type {Status} from '../../base/status.js';
import type {Answer, Question} from './choice.js';
import {type Attempt, NEW, type Plan} from './plan.js';

export type StartOptions = Partial<Omit<Attempt, 'overtaken'>> & {
  /** An agent waits its turn among others. */
  queued?: boolean;
  /** The planning waits for this. */
  after?: Promise<void>;
};

/** `options` are kept for another try, since they hold a first prompt and the user's answer, which the record does not. */
type Phase<Program> =
  | {phase: 'new' | 'exited' | 'closed'}
  | {phase: 'planning' | 'asking' | 'queued'; options: StartOptions}
  | {phase: 'failed'; options: StartOptions; reason: string}
  | {phase: 'running'; program: Program}
  /** `former` is a program that is no longer the pane's, and has yet to be cleared away. */
  | {phase: 'ending' | 'asleep'; former: Program | undefined}
  | {phase: 'stopping'; former: Program | undefined; isWaking?: true}
  /** The program still runs, so that the record can be brought up to date with it. */
  | {phase: 'closing'; program: Program | undefined; former: Program | undefined};

export type Lifecycle<Program> = Phase<Program> & {
  attempt: number;
  launch: Launch;
  /** The latest program follows an earlier one, so how it came back is worth a badge. */
  returned: boolean;
};

/** How a program ended, once the last look at it is over. */
export interface Ending {
  runs: Plan['runs'];
  byUser: boolean;
  /** A clause, such as "exited with status 1". */
  how: string;
  /** It ended by itself before it was ready, and `lastLine` is what it said of that. */
  failedToStart: boolean;
  lastLine: string;
  /** The flag whose value was left out as a possible first prompt, if the agent asked for that value. */
  flagWantingValue: string | undefined;
  hasSetupChanges: boolean;
  /** It was a worktree's setup command, which these options are to follow. */
  setUp?: {hasSucceeded: boolean; options: StartOptions};
}

export type LifecycleEvent<Program> =
  | {type: 'start'; options: StartOptions}
  /** The pane comes back without running its command, until the user asks. */
  | {type: 'hold'}
  | {type: 'inherit'; program: Program | undefined; launch: Launch; returned: boolean; isAsleep?: boolean}
  | {type: 'answer'; answer: Answer}
  /** With `isChanged`, what starts is not what ran: another conversation, or another setup. */
  | {type: 'relaunch'; isChanged?: boolean}
  | {type: 'retry' | 'sleep' | 'leave-agent' | 'begin-closing' | 'close'}
  | ({attempt: number} & (
      | {type: 'planned'; plan: Plan}
      | {type: 'spawned'; program: Program}
      | {type: 'failed'; reason: string}
      | {type: 'exited' | 'dismissed' | 'stopped'}
      | {type: 'examined'; ending: Ending}
    ));

export type Effect =
  | {type: 'plan'; options: StartOptions}
  | {type: 'note'; text: string}
  | {type: 'ask'; question: Question}
  | {type: 'spawn' | 'enqueue'; plan: Plan}
  | {type: 'keep-value'; flag: string}
  | {type: 'show-ending'; how: string}
  | {type: 'report-failure'; reason: string}
  | {type: 'end-setup'; failure?: string}
  | {
      type:
        | 'erase-question'
        | 'drop-input'
        | 'drop-type-ahead'
        | 'announce-program'
        | 'clear-away'
        | 'announce-sleep'
        | 'hold-input'
        | 'clear-to-wake'
        | 'become-shell'
        | 'start-shell'
        | 'close-pane';
    };

interface Transition<Program> {
  state: Lifecycle<Program>;
  effects: Effect[];
}

/** In the other phases the status is the program's to set. One that is asleep keeps the last. */
export const STATUS_IN: Partial<Record<Lifecycle<never>['phase'], Status>> = {
  planning: 'starting',
  queued: 'starting',
  stopping: 'starting',
  asking: 'blocked',
  exited: 'exited',
  failed: 'exited',
  closed: 'exited',
};

/** The program that must end before anything else may run in the pane. */
export const programToEnd = <Program>(state: Lifecycle<Program>): Program | undefined =>
  ('program' in state ? state.program : undefined) ?? ('former' in state ? state.former : undefined);

function enter<Program>(
  {attempt, launch, returned}: Lifecycle<Program>,
  phase: Phase<Program>,
  ...effects: Effect[]
): Transition<Program> {
  return {state: {...phase, attempt, launch, returned}, effects};
}

const nextAttempt = <Program>(state: Lifecycle<Program>): Lifecycle<Program> => ({
  ...state,
  attempt: state.attempt + 1,
});

const plan = <Program>(
  state: Lifecycle<Program>,
  options: StartOptions,
  ...before: Effect[]
): Transition<Program> =>
  enter(nextAttempt(state), {phase: 'planning', options}, ...before, {type: 'plan', options});

function afterPlanning<Program>(
  state: Lifecycle<Program>,
  options: StartOptions,
  plan: Plan,
): Transition<Program> {
  const {launch, question, runs, agent} = plan;
  const effects: Effect[] = plan.notes.map(text => ({type: 'note', text}));
  // What was typed ahead for an agent must neither answer a question nor be run by the shell that stands in for it.
  if (question || runs === 'stand-in') effects.push({type: 'drop-input'});
  return question
    ? enter({...state, launch}, {phase: 'asking', options}, ...effects, {type: 'ask', question})
    : enter({...state, launch}, {phase: 'queued', options}, ...effects, {
        type: options.queued && agent ? 'enqueue' : 'spawn',
        plan,
      });
}

function afterEnding<Program>(state: Lifecycle<Program>, ending: Ending): Transition<Program> {
  const {runs, byUser, how, failedToStart, lastLine, flagWantingValue: flag} = ending;
  const clear: Effect = {type: 'clear-away'};
  if (ending.setUp) {
    const [{hasSucceeded, options}, reason] = [ending.setUp, `the setup command ${how}`];
    return hasSucceeded
      ? plan(state, options, {type: 'end-setup'})
      : enter(state, {phase: 'failed', options, reason}, {type: 'end-setup', failure: reason});
  }
  const failure = [`it ${how}`, lastLine].filter(Boolean).join(', saying: ');
  if (byUser && (runs === 'shell' || runs === 'stand-in'))
    return enter(state, {phase: 'exited'}, {type: 'close-pane'});
  if (byUser && runs === 'agent') return enter(state, {phase: 'exited'}, clear, {type: 'start-shell'});
  if (flag !== undefined) return plan(state, {answer: 'resume'}, {type: 'keep-value', flag}, clear);
  if (failedToStart && state.launch.outcome === 'resumed')
    return plan(state, {answer: 'resume', failure}, clear);
  // The same changes would fail again at each Enter, so the user is offered a start without them.
  if (failedToStart && runs === 'agent' && ending.hasSetupChanges)
    return plan(state, {refusal: failure}, clear);
  return enter(state, {phase: 'exited'}, clear, {type: 'show-ending', how});
}

function afterDismissal<Program>(state: Lifecycle<Program>): Transition<Program> | undefined {
  if (state.phase !== 'asleep' && state.phase !== 'stopping') return undefined;
  const {phase, former} = state;
  const isWaking = phase === 'stopping' && state.isWaking;
  const effects: Effect[] = former
    ? [{type: phase === 'asleep' || isWaking ? 'announce-sleep' : 'clear-away'}]
    : [];
  if (isWaking) effects.push({type: 'clear-to-wake'});
  return effects.length > 0 ? enter(state, {phase, former: undefined}, ...effects) : undefined;
}

/** What was typed at a waking agent was not meant for whatever takes its place. */
const DROP_TYPE_AHEAD: Effect = {type: 'drop-type-ahead'};

/** Returns undefined if the event means nothing in this state. */
export function transition<Program>(
  state: Lifecycle<Program>,
  event: LifecycleEvent<Program>,
): Transition<Program> | undefined {
  const {phase} = state;
  if (phase === 'closed' || ('attempt' in event && event.attempt !== state.attempt)) return undefined;
  const erase: Effect[] = phase === 'asking' ? [{type: 'erase-question'}] : [];

  switch (event.type) {
    case 'start':
      return phase === 'new' || phase === 'exited' ? plan(state, event.options) : undefined;
    case 'hold':
      return phase === 'new' ? enter(state, {phase: 'exited'}) : undefined;
    case 'inherit': {
      const {program, launch, returned, isAsleep} = event;
      const without: Phase<Program> = isAsleep ? {phase: 'asleep', former: undefined} : {phase: 'exited'};
      return phase === 'new'
        ? enter({...state, launch, returned}, program ? {phase: 'running', program} : without)
        : undefined;
    }
    case 'planned':
      return phase === 'planning' ? afterPlanning(state, state.options, event.plan) : undefined;
    case 'answer': {
      if (phase !== 'asking') return undefined;
      const {policy, refusal} = state.options;
      return plan(state, {policy, refusal, answer: event.answer}, ...erase);
    }
    case 'spawned':
      return phase === 'queued'
        ? enter(state, {phase: 'running', program: event.program}, {type: 'announce-program'})
        : undefined;
    case 'failed': {
      if (phase !== 'planning' && phase !== 'asking' && phase !== 'queued') return undefined;
      const {reason} = event;
      const report: Effect = {type: 'report-failure', reason};
      return enter(state, {phase: 'failed', options: state.options, reason}, ...erase, report);
    }
    case 'retry':
      return phase === 'failed' ? plan(state, state.options) : undefined;
    case 'exited':
      return phase === 'running' ? enter(state, {phase: 'ending', former: state.program}) : undefined;
    case 'examined':
      return phase === 'ending' ? afterEnding(state, event.ending) : undefined;
    case 'sleep':
      return phase === 'new' || phase === 'running'
        ? enter(nextAttempt(state), {phase: 'asleep', former: programToEnd(state)})
        : undefined;
    case 'relaunch': {
      const drop = event.isChanged ? [DROP_TYPE_AHEAD] : [];
      if (phase === 'asleep' || (phase === 'stopping' && state.isWaking))
        return enter(nextAttempt(state), {phase: 'stopping', former: state.former, isWaking: true}, ...drop, {
          type: 'hold-input',
        });
      return phase === 'closing'
        ? undefined
        : enter(nextAttempt(state), {phase: 'stopping', former: programToEnd(state)}, ...drop, ...erase);
    }
    case 'dismissed':
      return afterDismissal(state);
    case 'stopped':
      return phase === 'stopping' ? plan({...state, returned: true}, {}) : undefined;
    case 'leave-agent':
      return {
        state: {...state, launch: NEW, returned: false},
        effects: [DROP_TYPE_AHEAD, {type: 'become-shell'}],
      };
    case 'begin-closing': {
      const program = phase === 'running' ? state.program : undefined;
      const former = 'former' in state ? state.former : undefined;
      return phase === 'closing'
        ? undefined
        : enter(nextAttempt(state), {phase: 'closing', program, former}, DROP_TYPE_AHEAD, ...erase);
    }
    case 'close':
      return phase === 'closing' ? enter(state, {phase: 'closed'}) : undefined;
  }
}
