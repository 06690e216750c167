/**
 * Runs a script in the user's shell, after its start-up files. The shell gets no terminal, so those files can neither
 * wait for a key nor attach to the user's tmux, and all that they start is ended with it.
 */
import {randomBytes} from 'node:crypto';
import {basename} from 'node:path';
import type {Environment} from '../base/environment.js';
import {within} from '../base/within.js';
import {Child} from './child.js';
import {platform} from './current.js';
import {findProgram} from './paths.js';
import {ASKING, FOLDER, readAnswer, type ShellAnswer, SUCCESSOR_LINE, UNSAVED} from './shell-scripts.js';
import {signalProcess} from './signals.js';

export interface ShellQuestion {
  /** The program and the arguments with which a pane starts the shell. */
  file: string;
  args: readonly string[];
  env: Environment;
  cwd: string;
  /** Gives the script for a shell, which is another than `file` if the start-up files exec one. */
  script: (shell: string) => string;
  timeoutMs?: number;
}

/** With nvm and a plugin framework a shell takes about two seconds, and several times that just after a reboot. */
const TIME_LIMIT_MS = 10_000;
/** Loading nvm under a trace prints a few hundred kilobytes. Start-up files that print this much will never stop. */
const MAX_OUTPUT = 16 * 1024 * 1024;
const END_GRACE_MS = 200;
/** A starting time is worked out from clocks that are coarse. */
const CLOCK_SLACK_MS = 20;

/**
 * The shell's group stays after its end, so that its background jobs can still be found and ended. `cat` is there
 * because Node's pipes are sockets, from which fish refuses to read.
 */
const HOLDER = [
  '-c',
  `/bin/cat | "$@" 2>&1; printf '\\n%s ended\\n' "$${ASKING}"; exec /bin/sleep 60`,
  'reprise',
];

/** Start-up files skip tmux where `TMUX` is set, and any tmux command that they do run finds no server at this path. */
const NO_TMUX = '/dev/null/reprise,0,0';

/** A daemon has left the shell's group, but has its mark. ssh-agent hides its variables, and is known by its pid. */
async function endDaemons(mark: string, since: number, answer: ShellAnswer | undefined): Promise<void> {
  if (!platform.listsOwnPids()) return;
  const all = await platform.allProcesses().catch(() => []);
  const recent = all.filter(({startedAt}) => startedAt >= since - platform.startGrainMs - CLOCK_SLACK_MS);
  // On macOS each look at a process's variables costs a program, so only orphans with no terminal get one.
  const parents = new Set([process.pid, ...recent.map(({pid}) => pid)]);
  for (const daemon of recent.filter(({parent, foreground}) => foreground <= 0 && !parents.has(parent))) {
    const isSshAgent =
      answer?.env['SSH_AGENT_PID'] === String(daemon.pid) && basename(daemon.argv[0] ?? '') === 'ssh-agent';
    const {env} = await platform.invocationOf(daemon);
    if (env ? env[ASKING] !== mark : !isSshAgent) continue;
    signalProcess(daemon.pid, 'SIGTERM');
    if (isSshAgent)
      for (const name of ['SSH_AGENT_PID', 'SSH_AUTH_SOCK']) Reflect.deleteProperty(answer.env, name);
  }
}

/** Resolves to undefined if the shell ends with no answer, or gives none in time. */
async function run(
  {file, env, cwd, timeoutMs = TIME_LIMIT_MS}: ShellQuestion,
  args: readonly string[],
  input = '',
): Promise<ShellAnswer | undefined> {
  const [mark, since] = [randomBytes(12).toString('hex'), Date.now()];
  const child = await Child.start('/bin/sh', [...HOLDER, file, ...args], {
    env: {...UNSAVED, ...env, TMUX: NO_TMUX, [ASKING]: mark, [FOLDER]: cwd},
    cwd,
    input,
  });
  let [output, tail] = ['', ''];
  const ended = new Promise<true>(resolve => {
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      tail = tail.slice(-2 * mark.length) + text;
      const isOver = [`${mark} ended`, `${mark}\nover`, `${mark}\r\nover`].some(end => tail.includes(end));
      if (!isOver && output.length < MAX_OUTPUT) return;
      child.stdout.pause();
      resolve(true);
    });
    void child.exited.then(() => resolve(true));
  });
  await within(timeoutMs, ended);
  await child.end(END_GRACE_MS);
  child.stdout.destroy();
  child.stderr.destroy();
  const answer = readAnswer(output, mark);
  await endDaemons(mark, since, answer);
  return answer;
}

const interactively = (question: ShellQuestion): ReturnType<typeof run> =>
  run(question, [...question.args, '-i', '-c', question.script(question.file)], SUCCESSOR_LINE);

/** A shell that the start-up files led to has given only its variables, and is started by itself for the rest. */
async function askSuccessor(question: ShellQuestion, first: ShellAnswer): Promise<ShellAnswer> {
  const file = first.shell && findProgram(first.shell, first.env);
  return (file && (await interactively({...question, file, args: [], env: first.env}))) || first;
}

/** Where the interactive files do not let the shell answer, the login files alone are asked. Undefined if that fails too. */
export async function askShell(question: ShellQuestion): Promise<ShellAnswer | undefined> {
  const {file, args, script} = question;
  const first = await interactively(question);
  const answer = first
    ? await askSuccessor(question, first)
    : await run(question, [...args.filter(arg => arg !== '-i'), '-c', script(file)]);
  if (!answer) return undefined;
  const own = Object.entries(answer.env).filter(
    ([name, value]) => !/^(TMUX$|REPRISE_ASKING_)/.test(name) && value !== UNSAVED.HISTORY_IGNORE,
  );
  return {...answer, env: Object.fromEntries(own)};
}
