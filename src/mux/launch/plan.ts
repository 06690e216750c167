/** Decides what to run in a pane. Whatever is missing, the plan ends in a program that works. */
import {quote} from 'shlex';
import type {Evidence} from '../../agents/resume.js';
import type {Environment} from '../../base/environment.js';
import {messageOf} from '../../base/failure.js';
import type {Launch} from '../../base/handle.js';
import {spelledOut} from '../../base/printable.js';
import {abbreviateHome, findProgram, isFolder, userShell} from '../../platform/paths.js';
import {isInteractiveShell} from '../../platform/processes.js';
import {splitLine} from '../../protocol/parse-command.js';
import type {PaneCore} from '../pane/core.js';
import type {AgentRun} from '../tracking/agent-run.js';
import type {Answer, Question} from './choice.js';

export interface Plan {
  /** A `stand-in` is a shell in the place of what could not run. The pane's record stays, for the next try. */
  runs: 'shell' | 'command' | 'agent' | 'stand-in';
  file: string;
  args: string[];
  cwd: string;
  /** The name of `cwd` that `$PWD` is to have, where that is not the one in the pane's record. */
  pwd?: string;
  env: Environment;
  /** A shell is started with these in place of its own. They hold secrets, and are for that process alone. */
  integration?: {args: string[]; env: Environment; token: string; offersLine: boolean};
  launch: Launch;
  /** These are shown in the pane before the program starts. */
  notes: string[];
  agent?: AgentRun;
  /** This is a worktree's setup command, and the pane's own program follows with these. */
  setsUp?: Pick<Attempt, 'firstArgs'>;
  /** Nothing is to start until the user has answered this. */
  question?: Question;
}

export interface Attempt extends Pick<Evidence, 'policy' | 'failure'> {
  /** An agent's arguments on its first launch, prompt and all. */
  firstArgs?: readonly string[];
  answer?: Answer;
  /** How the agent has just refused to start a new conversation, given the changes to its setup. */
  refusal?: string;
  /** The pane has closed, or another launch has begun, so the plan must change nothing. */
  overtaken: () => boolean;
}

export const NEW: Launch = {outcome: 'new', reason: null};

function findShell(setting: string | null, env: Environment): Pick<Plan, 'file' | 'args' | 'notes'> {
  const notes: string[] = [];
  try {
    const [name, ...args] = splitLine(setting ?? '');
    const file = name && findProgram(name, env);
    if (file) return {file, args, notes};
    if (name) notes.push(`the shell setting names ${name}, which was not found`);
  } catch (error) {
    notes.push(`in the shell setting, ${messageOf(error)}`);
  }
  return {file: userShell(env), args: ['-l'], notes};
}

export function planShell(pane: PaneCore, env: Environment): Plan {
  const shell = findShell(pane.mux.config.settings.shell, env);
  const cwd = [pane.record.cwd, pane.workspace.record.project, env['HOME'] ?? '/'].find(isFolder) ?? '/';
  return {...shell, runs: 'shell', cwd, env, launch: NEW};
}

export function planStandIn(pane: PaneCore, env: Environment, reason: string): Plan {
  const shell = planShell(pane, env);
  return {
    ...shell,
    runs: 'stand-in',
    launch: {outcome: 'fresh', reason},
    notes: [`${reason}; this is a shell instead`, ...shell.notes],
  };
}

export const folderGone = (folder: string): string => `the folder ${abbreviateHome(folder)} is gone`;

/** What the pane runs, as a shell would show it. */
export const commandLineOf = ({record, setup: {argv}}: PaneCore): string =>
  spelledOut((record.kind === 'script' ? argv : argv?.map(quote))?.join(' ') ?? '');

export function isShell({record, setup}: PaneCore): boolean {
  return record.kind === 'shell' || (record.kind === 'command' && isInteractiveShell(setup.argv ?? []));
}

/** Plans a pane that runs no agent. */
export function planCommand(pane: PaneCore, env: Environment): Plan {
  const {kind, cwd} = pane.record;

  const shell = planShell(pane, env);
  if (shell.cwd !== cwd) shell.notes.push(folderGone(cwd));
  if (kind === 'shell') return shell;

  const [program, ...args] = pane.setup.argv ?? [];
  if (program === undefined)
    return planStandIn(
      pane,
      env,
      "this pane's command cannot be read without the key that it was stored under",
    );
  if (shell.cwd !== cwd && !isShell(pane)) return planStandIn(pane, env, folderGone(cwd));
  if (kind === 'script') return {...shell, runs: 'command', args: ['-c', program]};
  const file = findProgram(program, env, cwd);
  if (!file) return planStandIn(pane, env, `${program} was not found`);
  return {...shell, runs: isShell(pane) ? 'shell' : 'command', file, args};
}
