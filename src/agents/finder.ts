/**
 * Finds the programs that the user could start by typing their names. The caller's PATH comes first and costs nothing.
 * Only then is the user's shell asked what its start-up files add. Its answers hold secrets, and stay in memory.
 */
import {quote, split} from 'shlex';
import {type Environment, matchesAny} from '../base/environment.js';
import {within} from '../base/within.js';
import {askShell, type ShellQuestion} from '../platform/ask-shell.js';
import {findProgram, isFolder, userShell} from '../platform/paths.js';
import {ASKING, type ShellAnswer, surveyScript, TRACED, traceScript} from '../platform/shell-scripts.js';
import {readStart} from './file-ends.js';
import type {Agent, Agents} from './registry.js';
import {startsAgent, tracedCommand} from './shell-definitions.js';

/** Where a name would be typed. */
export interface Place {
  env: Environment;
  cwd: string;
}

export interface Installed {
  file: string;
  /** Where `file` is a wrapper such as `npx`, these are its arguments, up to and with the agent's name. */
  lead: string[];
  /** An alias or a function adds these arguments. They are for a first launch alone, as if they had been typed. */
  flags: string[];
  env: Environment;
  isFromShell: boolean;
}

interface Host {
  readonly agents: Agents;
  readonly settings: {readonly shell: string | null};
}

interface Asked {
  answer: Promise<ShellAnswer | undefined>;
  /** It is Infinity while the shell is at work. */
  answeredAt: number;
  /** The last answer that came, which serves those who cannot wait. */
  known: ShellAnswer | undefined;
}

/** A command checks for a program and then launches it, and both should be served by one start of the shell. */
const FRESH_MS = 2000;
/** A list that already has agents waits this long for the shell to add more. */
const LIST_WAIT_MS = 200;
const KEPT_ANSWERS = 64;

/** These belong to one pane, terminal or process. The shell's values of them are never taken. */
const OWN_VARIABLES = [
  'REPRISE_PANE',
  'REPRISE_SOCKET',
  'TERM',
  'COLORTERM',
  'TERM_PROGRAM*',
  'PWD',
  'OLDPWD',
  'SHLVL',
  '_',
];
/** Start-up files that open Reprise skip that where they seem to be in a pane. */
const IN_A_PANE = {REPRISE_PANE: '%0', TERM_PROGRAM: 'reprise', TERM: 'xterm-256color'};

const entriesOf = (env: Environment, {own}: {own: boolean}): [string, string][] =>
  Object.entries(env).filter(([name]) => matchesAny(name, OWN_VARIABLES) === own);

/** The folders of the first PATH, and then those that only the second has. */
export const joinPaths = (...paths: (string | undefined)[]): string =>
  [...new Set(paths.flatMap(path => (path ? path.split(':') : [])))].join(':');

/** A login file may reset PATH, and lose what the caller had added by hand. */
const merged = (own: Environment, shell: Environment): Environment => ({
  ...Object.fromEntries([...entriesOf(shell, {own: false}), ...entriesOf(own, {own: true})]),
  ...(own['SSH_AUTH_SOCK'] !== undefined && {SSH_AUTH_SOCK: own['SSH_AUTH_SOCK']}),
  PATH: joinPaths(shell['PATH'], own['PATH']),
});

/** Whether a script's `#!/usr/bin/env` would find its interpreter. */
export async function canRun(file: string, env: Environment): Promise<boolean> {
  const interpreter = /^#!\s*\S*\/env\s+(?:-S\s+)?([\w.+-]+)(?!\S)/.exec(await readStart(file))?.[1];
  return (
    interpreter === undefined || interpreter.startsWith('-') || findProgram(interpreter, env) !== undefined
  );
}

export function onPath(command: string, {env, cwd}: Place): Installed | undefined {
  const file = findProgram(command, env, cwd);
  return file ? {file, lead: [], flags: [], env, isFromShell: false} : undefined;
}

const defines = (answer: ShellAnswer | undefined, command: string): boolean =>
  startsAgent(command, answer?.definitions.get(command) ?? '');

export class Finder {
  readonly #asked = new Map<string, Asked>();

  /** `clean` drops the variables that no pane inherits. */
  constructor(
    private readonly host: Host,
    private readonly clean: (env: Environment) => Environment = env => env,
  ) {}

  /** The agents on PATH, and those that the shell had here when it was last asked. It never waits. */
  knownAgents(place: Place): Agent[] {
    const {known} = this.#asked.get(this.#keyOf(place, '')) ?? {};
    const env = known ? merged(place.env, known.env) : place.env;
    return [...this.host.agents.values()].filter(
      ({command}) => findProgram(command, env, place.cwd) ?? defines(known, command),
    );
  }

  /** The agents to offer. The shell is asked anew, and a slow one is waited for only if there would be none without it. */
  async agents(place: Place): Promise<Agent[]> {
    const asking = this.survey(place);
    await (this.knownAgents(place).length > 0 ? within(LIST_WAIT_MS, asking) : asking);
    return this.knownAgents(place);
  }

  /** Whether the agent is installed. Unlike `agent`, this runs no alias or function. */
  async has(agent: Agent, place: Place): Promise<boolean> {
    if (onPath(agent.command, place)) return true;
    await this.#survey(place);
    return this.knownAgents(place).some(({id}) => id === agent.id);
  }

  /** Resolves once `knownAgents` is up to date. */
  async survey(place: Place): Promise<void> {
    await this.#survey(place);
  }

  /** The environment that an agent would get, as far as that is known without a long wait. It is for reading its store. */
  async likelyEnvironment({command}: Agent, place: Place): Promise<Environment> {
    if (onPath(command, place)) return place.env;
    const key = this.#keyOf(place, '');
    const asked = this.#asked.get(key);
    const isPending = asked?.answeredAt === Infinity && !asked.known;
    if (!asked || (isPending && this.knownAgents(place).length === 0)) await this.agents(place);
    const {known} = this.#asked.get(key) ?? {};
    const env = known && merged(place.env, known.env);
    return env && (findProgram(command, env, place.cwd) ?? defines(known, command)) ? env : place.env;
  }

  /** Finds a program on the caller's PATH, or else on the shell's. An alias or a function is not a program. */
  program(command: string, place: Place): Promise<Installed | undefined> {
    return this.#firstOf(onPath(command, place), async () => {
      const env = await this.shellEnvironment(place);
      const found = env && onPath(command, {...place, env});
      return found && {...found, isFromShell: true};
    });
  }

  /** Finds an agent on the caller's PATH, or else as the shell would. */
  agent(agent: Agent, place: Place): Promise<Installed | undefined> {
    return this.#firstOf(onPath(agent.command, place), () => this.agentInShell(agent, place));
  }

  /** The variables that a command typed here would get. Undefined if the shell does not answer. */
  async shellEnvironment(place: Place): Promise<Environment | undefined> {
    const answer = await this.#survey(place);
    return answer && merged(place.env, answer.env);
  }

  /** What typing the agent's name would start. An alias or a function is run to see that, with the version flag. */
  async agentInShell({command, probe}: Agent, place: Place): Promise<Installed | undefined> {
    const before = await this.#survey(place);
    if (!before) return undefined;
    const line = [command, ...probe.map(quote)].join(' ');
    const after = defines(before, command)
      ? await this.#ask(place, line, shell => traceScript(shell, command))
      : undefined;
    const left = after?.env['PATH'] === undefined ? before.env : after.env;
    const traced = after && tracedCommand(command, probe, after.trace);
    // What a function sets or unsets in a subshell, or for one command, is undone by its end.
    const passing = Object.entries(traced?.variables ?? {}).filter(
      ([name]) => left[name] === before.env[name],
    );
    const given = Object.entries({...left, ...Object.fromEntries(passing)}).filter(
      (pair): pair is [string, string] => pair[1] !== undefined,
    );
    const env = merged(place.env, Object.fromEntries(given));
    const [program = command, ...lead] = traced?.words ?? [];
    const file = findProgram(program, env, place.cwd);
    return file ? {file, lead, flags: traced?.flags ?? [], env, isFromShell: true} : undefined;
  }

  async #firstOf(
    plain: Installed | undefined,
    inShell: () => Promise<Installed | undefined>,
  ): Promise<Installed | undefined> {
    return plain && (await canRun(plain.file, plain.env)) ? plain : ((await inShell()) ?? plain);
  }

  #survey(place: Place): Promise<ShellAnswer | undefined> {
    const names = [...this.host.agents.values()].map(({command}) => command);
    return this.#ask(place, '', shell => surveyScript(shell, names));
  }

  #keyOf({env, cwd}: Place, traced: string): string {
    const variables = entriesOf(this.clean(env), {own: false}).filter(([name]) => name !== 'SSH_AUTH_SOCK');
    return JSON.stringify([cwd, traced, this.host.settings.shell, variables.sort()]);
  }

  #ask(place: Place, traced: string, script: ShellQuestion['script']): Promise<ShellAnswer | undefined> {
    // A start-up file that runs a command of Reprise's would otherwise start one shell after another.
    if (place.env[ASKING] !== undefined) return Promise.resolve(undefined);
    const key = this.#keyOf(place, traced);
    const last = this.#asked.get(key);
    if (last && performance.now() - last.answeredAt < FRESH_MS) return last.answer;

    const env = {...this.clean(place.env), ...IN_A_PANE, [TRACED]: traced};
    const cwd = isFolder(place.cwd) ? place.cwd : '/';
    const answer = askShell({...this.#shell(env), env, cwd, script})
      // A shell that cannot be started provides nothing.
      .catch(() => undefined)
      .then(
        known => Object.assign(asked, {known: known ?? asked.known, answeredAt: performance.now()}).known,
      );
    const asked: Asked = {answer, answeredAt: Infinity, known: last?.known};
    this.#asked.delete(key);
    this.#asked.set(key, asked);
    for (const oldest of [...this.#asked.keys()].slice(0, -KEPT_ANSWERS)) this.#asked.delete(oldest);
    return answer;
  }

  /** The shell as a pane starts it. */
  #shell(env: Environment): Pick<ShellQuestion, 'file' | 'args'> {
    try {
      const [name, ...args] = split(this.host.settings.shell ?? '');
      const file = name && findProgram(name, env);
      if (file) return {file, args};
    } catch {
      // A pane says what is wrong with the setting, and starts the same shell as here.
    }
    return {file: userShell(env), args: ['-l']};
  }
}
