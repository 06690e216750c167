/** macOS answers through programs that it ships. Each question costs a process, so answers are shared and kept. */
import {existsSync, realpathSync} from 'node:fs';
import {hostname} from 'node:os';
import {join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {Failure} from '../base/failure.js';
import {
  parseFolderNames,
  parseProcargs,
  parsePs,
  parseWriter,
  PROCARGS_SCRIPT,
  PS_COLUMNS,
} from './darwin-output.js';
import type {Invocation, Platform, ProcessInfo, ProcessTable, ProcessView} from './platform.js';
import {processExists} from './signals.js';
import type {SystemPrograms} from './system-programs.js';

const PS = '/bin/ps';
const LSOF = '/usr/sbin/lsof';
const PERL = '/usr/bin/perl';
const XCODE_SELECT = '/usr/bin/xcode-select';
/** This git is always there, but without the developer tools it only opens a dialog that offers them. */
const GIT_SHIM = '/usr/bin/git';

/** This is more processes than are in the foreground of all panes at once. */
const KEPT_ANSWERS = 256;
/** Asking blocks the server for a moment, so missing tools are not looked for at every turn. */
const TOOLS_RECHECK_MS = 30_000;

/** The last answer about each of the latest processes. */
class Answers<Answer> {
  readonly #kept = new Map<number, {key: string; answer: Answer}>();

  /** Calls `ask` again if `stamp` is absent or has changed, or the pid has passed to another process. */
  about({pid, startedAt}: ProcessInfo, stamp: string | undefined, ask: () => Answer): Answer {
    const [kept, key] = [this.#kept.get(pid), `${startedAt} ${stamp ?? ''}`];
    const answer = stamp !== undefined && kept?.key === key ? kept.answer : ask();
    this.#kept.delete(pid);
    this.#kept.set(pid, {key, answer});
    const [oldest = pid] = this.#kept.keys();
    if (this.#kept.size > KEPT_ANSWERS) this.#kept.delete(oldest);
    return answer;
  }
}

const tableOf = (processes: readonly ProcessInfo[]): ProcessTable => ({
  find: pid => processes.find(process => process.pid === pid),
  childrenOf: pid => processes.filter(({parent}) => parent === pid),
});

const procargsOf = (pid: number): string[] => ['-e', PROCARGS_SCRIPT, String(pid)];
const ownProcessView = (): ProcessView => ({host: hostname(), boot: hostname(), pids: '', mounts: ''});

export function darwin(programs: SystemPrograms): Platform {
  const invocations = new Answers<Promise<Invocation>>();
  const folders = new Answers<Promise<string | undefined>>();
  /** `at` is Infinity until ps starts, so that all who ask in one turn of the event loop share the listing. */
  let listing: {at: number; table: Promise<ProcessTable>} | undefined;
  let tools: {at: number; folder: string} | undefined;

  /** A program that could not be run must not be taken to have found nothing. */
  async function outputOf(file: string, args: string[]): Promise<string> {
    const output = await programs.run(file, args);
    if (!output) throw new Failure(`${file} cannot be run, or does not answer`);
    return output.toString();
  }

  const ps = async (...selection: string[]): Promise<ProcessInfo[]> =>
    parsePs(await outputOf(PS, [...selection, ...PS_COLUMNS]));

  function processIdentity(pid: number | 'self'): string | undefined {
    const args = ['-o', 'state=,lstart=', '-p', String(pid === 'self' ? process.pid : pid)];
    return /^\s*[^Z\s]\S*\s+(.+)/.exec(programs.runSync(PS, args)?.toString() ?? '')?.[1];
  }

  /** An upgrade of macOS can remove the tools, and leave their folder selected. */
  function hasDeveloperTools(): boolean {
    const hasGit = (): boolean => Boolean(tools?.folder && existsSync(join(tools.folder, GIT_SHIM)));
    if (!tools || (!hasGit() && performance.now() - tools.at > TOOLS_RECHECK_MS))
      tools = {
        at: performance.now(),
        folder: programs.runSync(XCODE_SELECT, ['-p'])?.toString().trim() ?? '',
      };
    return hasGit();
  }

  return {
    name: 'darwin',
    gitComposesNames: true,
    startGrainMs: 1000,
    opener: 'open',

    processInfo: async pid => (await ps('-p', String(pid)))[0],
    allProcesses: () => ps('-A'),

    terminalProcesses(maxAgeMs) {
      if (listing && performance.now() - listing.at < maxAgeMs) return listing.table;
      const table = nextTurn().then(async () => {
        next.at = performance.now();
        return tableOf(await ps('-a'));
      });
      const next = (listing = {at: Infinity, table});
      return table;
    },

    isRunning: processExists,

    // An exec keeps the pid and the starting time, and changes what ps shows.
    invocationOf: process =>
      invocations.about(process, process.argv.join(' '), async () => {
        const answer = await programs.run(PERL, procargsOf(process.pid));
        return answer ? parseProcargs(answer) : {};
      }),

    argumentsOf(pid) {
      const answer = programs.runSync(PERL, procargsOf(pid));
      return (answer && parseProcargs(answer).argv) ?? [];
    },

    async folderOf(process, stamp) {
      // A new pane's process is node-pty's helper at first, which has yet to leave the server's folder.
      if (process.argv.some(word => word.endsWith('/spawn-helper'))) return undefined;
      return folders.about(process, stamp, async () => {
        const output = await programs.run(LSOF, ['-w', '-a', '-d', 'cwd', '-Fn', '-p', String(process.pid)]);
        const names = output ? parseFolderNames(output) : [];
        return names.find(name => existsSync(name)) ?? names[0];
      });
    },

    /** The holder has the file open for writing. An indexer or a backup would only read it. */
    lockerOf: async path =>
      existsSync(path) ? parseWriter(await outputOf(LSOF, ['-w', '-Fpa', '--', path])) : undefined,

    ptyMasters: () => [],
    isOutOfDescriptors: () => false,

    processIdentity,
    findInContainer: () => undefined,
    listsOwnPids: () => true,
    ownProcessView,
    /** Where a sandbox forbids ps, every process would seem to have ended. */
    wouldBeListed: ({boot}) => boot === ownProcessView().boot && processIdentity('self') !== undefined,

    gitObstacle: file =>
      realpathSync(file) === GIT_SHIM && !hasDeveloperTools()
        ? `${GIT_SHIM} needs the developer tools; run "xcode-select --install"`
        : undefined,

    fitsPrebuiltAddons: () => true,

    sessionWarning: env =>
      env['SSH_CONNECTION']
        ? 'The server was started over ssh, where the Keychain is locked, so an agent may say that it is not logged in; run "security unlock-keychain" in a pane'
        : undefined,
  };
}
