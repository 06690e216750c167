// A throwaway home and project in which to run the built program. All that it starts ends with the test.
import {execFile, spawnSync} from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import {networkInterfaces, tmpdir} from 'node:os';
import {dirname, join, resolve} from 'node:path';
import {fileURLToPath} from 'node:url';
import {quote} from 'shlex';
import {openLink} from '../../dist/client/local/open-link.js';
import {startServer} from '../../dist/client/local/start-server.js';
import {COMMANDS} from '../../dist/protocol/command-table.js';
import {shortHash, socketPath} from '../../dist/storage/paths.js';
import {findHolder, lockHolder} from '../../dist/storage/server-lock.js';
import {isAlive, processTable} from './process-table.js';
import {STAND_IN_VERSIONS} from './stand-in-versions.js';
import {Terminal} from './terminal.js';
import {holds, until} from './until.js';

export {isAlive};

export const SYSTEM_PATH = '/usr/bin:/bin';
const BUILT = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
const STAND_IN = fileURLToPath(new URL('stand-in.js', import.meta.url));

/**
 * Where the system allows it, programs get no network at all. Under `npm test` the whole run has none, and the agent
 * tests have only loopback.
 */
export const NO_NETWORK =
  (process.env.REPRISE_TEST_AGENTS !== '1' &&
    Object.keys(networkInterfaces()).length > 0 &&
    [
      ['unshare', '--net'],
      ['unshare', '--map-current-user', '--net'],
    ].find(([file, ...args]) => spawnSync(file, [...args, 'true']).status === 0)) ||
  [];

/**
 * For these the program only carries words to the server, and starting it would be most of the suite's time.
 * `attempt` and `runProgram` always start it.
 */
const CARRIED = new Set(
  '-d list status capture send send-keys wait new-tab split checkpoint checkpoints history show canvas goal queue workspaces restore close stop info set storage select-pane review worktree'.split(
    ' ',
  ),
);
const needsNoProgram = args =>
  CARRIED.has(args[0]) &&
  args.every(
    arg =>
      typeof arg === 'string' &&
      !/^(-C|--(stdin|worktree|help|host|data-dir|config-dir|directory)\b|edit$|visit$|.+:%\d+$)/.test(arg),
  );

async function carry(link, words) {
  let output = '';
  await link.run(words, text => (output += text)).finally(() => link.close());
  return output.replace(/\n$/, '');
}

function family(pid, table) {
  return [pid, ...table.filter(({parent}) => parent === pid).flatMap(child => family(child.pid, table))];
}

/** Those of some processes that are alive, and all that descend from them. */
export function familiesOf(...roots) {
  const table = processTable();
  return table.filter(({pid}) => roots.includes(pid)).flatMap(({pid}) => family(pid, table));
}

/** The programs in a server's panes, which after a restart are not its children. */
function programsOf(socket) {
  const isIn = pid => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(`REPRISE_SOCKET=${socket}\0`);
    } catch {
      return false;
    }
  };
  return processTable()
    .filter(({pid, parent}) => parent === 1 && isIn(pid))
    .map(({pid}) => pid);
}

/** A data folder's servers, with any that is starting or taking over and so does not hold the lock yet. */
export const serversOf = dataDir =>
  processTable()
    .filter(({args}) => args.includes(`/server/main.js ${dataDir} `))
    .map(({pid}) => pid);

/** Sends SIGKILL to processes and then to all that descend from them, and waits for their end. */
export async function killFamily(...roots) {
  const table = processTable();
  const pids = roots.flatMap(root => family(root, table));
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      continue; // It ended first.
    }
  }
  await until(() => !pids.some(isAlive));
}

/** Node's listing fails if a folder goes meanwhile, as an agent's lock does, so it is then begun again. */
function pathsUnder(folder) {
  try {
    return existsSync(folder) ? readdirSync(folder, {recursive: true}) : [];
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    return pathsUnder(folder);
  }
}

export class Sandbox {
  #terminals = [];
  #mayCarry;

  /** `program` is the `reprise` under test. */
  constructor(t, {program = BUILT} = {}) {
    // An installation, and a real agent, are tested through the real program alone.
    this.#mayCarry = program === BUILT && process.env.REPRISE_TEST_AGENTS !== '1';
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-test-')));
    this.home = join(this.root, 'home');
    this.bin = join(this.root, 'bin');
    this.project = join(this.home, 'shop');
    this.dataDir = join(this.home, '.local/state/reprise');
    this.configDir = join(this.home, '.config/reprise');
    /** Add any other data folder that the test uses, so that its server is ended too. */
    this.dataDirs = [this.dataDir];
    this.env = {
      HOME: this.home,
      PATH: `${this.bin}:${SYSTEM_PATH}`,
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      COLORTERM: 'truecolor',
      LANG: 'C.UTF-8',
    };
    for (const folder of [this.project, this.bin]) mkdirSync(folder, {recursive: true});
    symlinkSync(process.execPath, join(this.bin, 'node'));
    symlinkSync(program, join(this.bin, 'reprise'));
    // A login shell may reset PATH.
    for (const file of ['.bash_profile', '.bashrc'])
      this.write(`../${file}`, `PS1='$ '\nPATH=${this.env.PATH}\nunset HISTFILE PROMPT_COMMAND\n`);
    t.teardown(() => this.#remove());
  }

  get serverPid() {
    return lockHolder(this.dataDir);
  }

  /** A path from the project's folder. */
  path(path) {
    return resolve(this.project, path);
  }

  write(path, content, options) {
    mkdirSync(dirname(this.path(path)), {recursive: true});
    writeFileSync(this.path(path), content, options);
    return this.path(path);
  }

  /** Every plain file under a folder. */
  files(folder, {folders = false} = {}) {
    return pathsUnder(folder)
      .map(path => join(folder, path))
      .filter(path => folders || lstatSync(path, {throwIfNoEntry: false})?.isFile())
      .sort();
  }

  /** The files of the home that hold some text. */
  filesHolding(text) {
    return this.files(this.home).filter(path => {
      try {
        return readFileSync(path).includes(text);
      } catch (error) {
        if (error.code !== 'ENOENT') throw error;
        return false; // A draft that has just taken its final name.
      }
    });
  }

  /** Puts a script on PATH. */
  install(name, script) {
    return this.write(join(this.bin, name), script, {mode: 0o755});
  }

  /** Puts the scripted agent on PATH, as `claude` and as `codex`. */
  installAgents() {
    for (const [agent, version] of Object.entries(STAND_IN_VERSIONS)) {
      // Every server asks for the version, which is not worth a start of Node.
      const answer = `[ "$1" = --version ] && echo ${version} && exit`;
      const run = `exec ${quote(process.execPath)} ${quote(STAND_IN)} ${agent} "$@"`;
      this.install(agent, `#!/bin/sh\n${answer}\n${run}\n`);
    }
    return this;
  }

  /** Every launch of the scripted agent, oldest first, as `{agent, args, cwd, pid, env}`. */
  get launches() {
    return readFileSync(join(this.home, 'launches.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map(row => JSON.parse(row));
  }

  configure(settings) {
    return this.write(join(this.configDir, 'config.json'), JSON.stringify(settings));
  }

  /** Runs any program with no terminal. Resolves to `{status, stdout, stderr}`. */
  exec(argv, {cwd = this.project, env, input = ''} = {}) {
    const [file, ...args] = [...NO_NETWORK, ...argv];
    return new Promise(resolve => {
      const options = {cwd, env: {...this.env, ...env}, maxBuffer: Infinity, timeout: 120_000};
      const child = execFile(file, args, options, (error, stdout, stderr) =>
        resolve({status: error ? (error.code ?? error.signal) : 0, stdout, stderr}),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  /** Runs reprise, which may fail. A last argument that is an object holds the options of `exec`. */
  attempt(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.exec(['reprise', ...args], options);
  }

  /** Runs reprise, which must succeed, and resolves to its output without the last newline. */
  async run(...args) {
    if (!this.#mayCarry || !needsNoProgram(args) || this.#hasKeyCommand()) return this.runProgram(...args);
    const {dataDir, configDir, env} = this;
    if (COMMANDS[args[0] === '-d' ? 'attach' : args[0]]?.startsServer && this.#needsPlainStart())
      await startServer({dataDir, configDir, env});
    // With a server that is on its way out, only the program knows whether to start another.
    const link = await this.#link().catch(() => undefined);
    return link ? carry(link, args) : this.runProgram(...args);
  }

  /** It is the program that runs this command, when the server asks for the key. */
  #hasKeyCommand() {
    const path = join(this.configDir, 'config.json');
    return statSync(path, {throwIfNoEntry: false})?.isFile() && readFileSync(path).includes('keyCommand');
  }

  /** Whether no server runs, and the test has changed nothing that bears on how the program would start one. */
  #needsPlainStart() {
    const {dataDir} = this;
    return (
      NO_NETWORK.length === 0 &&
      (existsSync(dataDir)
        ? realpathSync(dataDir) === dataDir && !findHolder(dataDir)
        : !existsSync(dirname(dataDir))) &&
      this.env.HOME === this.home &&
      !Object.keys(this.env).some(name => /^(XDG|REPRISE|NODE|LD)_/.test(name)) &&
      realpathSync(join(this.bin, 'reprise')) === BUILT &&
      realpathSync(join(this.bin, 'node')) === process.execPath
    );
  }

  /** As `run`, always through the program. */
  async runProgram(...args) {
    const {status, stdout, stderr} = await this.attempt(...args);
    if (status !== 0) throw new Error(`reprise ${args.join(' ')} ended with ${status}: ${stderr}`);
    return stdout.replace(/\n$/, '');
  }

  async json(command, ...args) {
    return JSON.parse(await this.run(command, '--json', ...args));
  }

  /**
   * As `run`, but from this process, straight to the running server's socket. It is for polling and for driving
   * panes, where a program for each step would cost more than what is being tested.
   */
  async ask(...words) {
    return carry(await this.#link(), words);
  }

  #link() {
    const {dataDir, configDir, project: cwd, env} = this;
    return openLink(
      {socket: socketPath(dataDir), dataDir, configDir},
      {start: false, caller: () => ({cwd, env, interactive: false, screen: false})},
      {notice() {}, request: async () => null},
    );
  }

  async pane(id) {
    return JSON.parse(await this.ask('list', '--json')).find(pane => pane.id === id);
  }

  /** Waits until a pane has a status, and resolves to its listing. */
  async reaches(id, status) {
    let pane;
    await until(
      async () => (pane = await this.pane(id))?.status === status,
      () => `pane ${id} to be ${status}: ${JSON.stringify(pane)}`,
    );
    return pane;
  }

  /** Gives an agent a prompt, and waits for the end of its turn. */
  async prompt(pane, text) {
    await this.run('send', '-t', pane, '--enter', text);
    await this.run('wait', '-t', pane, '--status', 'done', '--timeout', '60');
  }

  /** Types a line into a pane. */
  enter(pane, line) {
    return this.ask('send-keys', '-t', pane, line, 'Enter');
  }

  /** Waits until a pane's history holds some text, and resolves to all of it. */
  async captured(pane, wanted) {
    let text;
    await until(
      async () => holds((text = await this.ask('capture', '-t', pane, '--history')), wanted),
      () => `${wanted} in pane ${pane}:\n${text}`,
    );
    return text;
  }

  /** Runs any program on a terminal of its own. */
  terminal(argv, {cwd = this.project, env, ...options} = {}) {
    const terminal = new Terminal([...NO_NETWORK, ...argv], {cwd, env: {...this.env, ...env}, ...options});
    this.#terminals.push(terminal);
    return terminal;
  }

  /** Runs reprise on a terminal, and waits for the bar. */
  async attach({args = [], ...options} = {}) {
    const terminal = this.terminal(['reprise', ...args], options);
    await terminal.until(() => / \d+ \S/.test(terminal.bar));
    return terminal;
  }

  /** What a power cut does: the server and every program in it end at once. */
  async crash(dataDir = this.dataDir) {
    const pid = lockHolder(dataDir);
    const inherited = pid === undefined ? [] : programsOf(socketPath(dataDir));
    if (pid !== undefined) await killFamily(pid, ...inherited);
  }

  async #remove() {
    await Promise.all(this.#terminals.map(terminal => terminal.close()));
    for (const dataDir of this.dataDirs) {
      const socket = socketPath(dataDir);
      await this.crash(dataDir);
      const strays = serversOf(dataDir);
      if (strays.length > 0) await killFamily(...strays, ...programsOf(socket));
      const ours = readdirSync(dirname(socket)).filter(name => name.startsWith(shortHash(dataDir)));
      for (const name of ours) rmSync(join(dirname(socket), name), {recursive: true, force: true});
    }
    rmSync(this.root, {recursive: true, force: true, maxRetries: 5});
  }
}
