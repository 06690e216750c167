/** Linux answers through /proc, which is cheap enough to read anew for every question. */
import {readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {readFile, stat} from 'node:fs/promises';
import {hostname, uptime} from 'node:os';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {isDeepStrictEqual} from 'node:util';
import {isTooManyFiles} from '../base/failure.js';
import {invocationFrom, stringsIn} from './invocation.js';
import type {Invocation, Platform, ProcessInfo, ProcessTable, ProcessView} from './platform.js';
import {processExists} from './signals.js';

const TICK_MS = 10;
/** Linux gives this number to the pid namespace that holds all others. */
const OUTERMOST = 'pid:[4026531836]';

/** Returns no bytes if the process has ended, is another user's, or is hidden by a sandbox. */
function bytesAt(path: string): Buffer {
  try {
    return readFileSync(`/proc/${path}`);
  } catch (error) {
    // With no descriptor to read through, every process would seem to have ended.
    if (isTooManyFiles(error)) throw error;
    return Buffer.alloc(0);
  }
}

/** Returns '' if the process has ended, is another user's, or is hidden by a sandbox. */
function linkAt(path: string): string {
  try {
    return readlinkSync(`/proc/${path}`);
  } catch {
    return '';
  }
}

const textAt = (path: string): string => bytesAt(path).toString().trim();
const numbersIn = (folder: string): number[] => readdirSync(folder).map(Number).filter(Number.isInteger);
const namespace = (kind: string): string => linkAt(`self/ns/${kind}`);
const bootId = (): string => textAt('sys/kernel/random/boot_id');
const listsOwnPids = (): boolean => linkAt('self') === String(process.pid);
const argumentsOf = (pid: number): string[] => stringsIn(bytesAt(`${pid}/cmdline`));

/** The fields that follow the program's name, which may itself hold spaces and brackets. The first is the state. */
function statFields(pid: number | 'self'): string[] {
  const text = textAt(`${pid}/stat`);
  return text.slice(text.lastIndexOf(')') + 2).split(' ');
}

/** Returns undefined for a zombie too, since where nothing reaps orphans, a process that has ended stays listed. */
function statOf(
  pid: number | 'self',
): (Omit<ProcessInfo, 'pid' | 'argv' | 'startedAt'> & {ticks: number}) | undefined {
  const [state, ...fields] = statFields(pid);
  if (state === '' || state === 'Z') return undefined;
  const [parent = 0, group = 0, , , foreground = 0] = fields.map(Number);
  return {parent, group, foreground, ticks: Number(fields[18])};
}

function find(pid: number): ProcessInfo | undefined {
  const found = statOf(pid);
  if (!found) return undefined;
  const {ticks, ...family} = found;
  const argv = textAt(`${pid}/cmdline`).replace(/\0+$/, '').split('\0');
  return {pid, ...family, startedAt: Date.now() - uptime() * 1000 + ticks * TICK_MS, argv};
}

/** The address of a program's code is the last thing that an exec sets. It is 1 for a process that is another user's. */
const isLoaded = (pid: number): boolean => statFields(pid)[23] !== '0';

/** An exec between two reads would pair the shell's arguments with the program's variables, so both are read twice. */
function invocationOf(pid: number): Invocation {
  const read = (): [Buffer, Buffer] => [bytesAt(`${pid}/cmdline`), bytesAt(`${pid}/environ`)];
  const [area, variables] = read();
  const isWhole = area.length > 0 && (variables.length > 0 || isLoaded(pid));
  return isWhole && isDeepStrictEqual([area, variables], read())
    ? invocationFrom(area, stringsIn(variables))
    : {isChanging: true};
}

function threadsOf(pid: number): number[] {
  try {
    return numbersIn(`/proc/${pid}/task`);
  } catch (error) {
    if (isTooManyFiles(error)) throw error;
    return [];
  }
}

/** What limits a process. Every sandbox changes some of it: Landlock and seccomp need the flag against new privileges. */
export function confinementOf(pid: number): string {
  const limits = textAt(`${pid}/status`).match(/^(Uid|NoNewPrivs|Seccomp\w*|CapBnd):.*/gm) ?? [];
  return [...limits, ...['mnt', 'net', 'user', 'pid'].map(kind => linkAt(`${pid}/ns/${kind}`))].join();
}

const liveTable: ProcessTable = {
  find,
  // A child is listed under the thread that started it, which in a Go or a Rust program may be any.
  childrenOf: pid =>
    threadsOf(pid)
      .flatMap(thread => textAt(`${pid}/task/${thread}/children`).split(' '))
      .flatMap(child => (child && find(Number(child))) || []),
};

function processIdentity(pid: number | 'self'): string | undefined {
  const found = statOf(pid);
  return found && `${bootId()} ${found.ticks}`;
}

const ownProcessView = (): ProcessView => ({
  host: hostname(),
  boot: `${bootId()} ${namespace('time')}`,
  pids: namespace('pid'),
  mounts: namespace('mnt'),
});

export const linux: Platform = {
  name: 'linux',
  gitComposesNames: false,
  startGrainMs: TICK_MS,
  opener: 'xdg-open',

  processInfo: pid => Promise.resolve(pid).then(find),
  terminalProcesses: () => Promise.resolve(liveTable),
  argumentsOf,

  isRunning(pid) {
    try {
      return statOf(pid) !== undefined;
    } catch {
      return processExists(pid);
    }
  },

  async allProcesses() {
    const all: ProcessInfo[] = [];
    for (const [index, pid] of numbersIn('/proc').entries()) {
      const process = find(pid);
      if (process) all.push(process);
      if (index % 100 === 99) await nextTurn();
    }
    return all;
  },

  invocationOf: ({pid}) => Promise.resolve(invocationOf(pid)),

  folderOf({pid}) {
    const [program, folder] = [linkAt(`${pid}/exe`), linkAt(`${pid}/cwd`)];
    // Between fork and exec, a new pane's process is still in the server's folder.
    const isForking = program === linkAt('self/exe') && folder === linkAt('self/cwd');
    return Promise.resolve(isForking || !folder ? undefined : folder.replace(/ \(deleted\)$/, ''));
  },

  async lockerOf(path) {
    const inode = (await stat(path, {bigint: true}).catch(() => undefined))?.ino;
    const held = inode === undefined ? '' : await readFile('/proc/locks', 'utf8');
    return Number(new RegExp(`WRITE +(\\d+) +\\w+:\\w+:${String(inode)} `).exec(held)?.[1]) || undefined;
  },

  ptyMasters: () => numbersIn('/proc/self/fd').filter(fd => linkAt(`self/fd/${fd}`).endsWith('/ptmx')),

  isOutOfDescriptors(pid) {
    try {
      const limit = Number(/^Max open files +(\d+)/m.exec(textAt(`${pid}/limits`))?.[1]);
      // Node frees one descriptor for a moment each time that it turns a connection away.
      return numbersIn(`/proc/${pid}/fd`).filter(fd => fd < limit).length >= limit - 1;
    } catch {
      return false; // It has ended, or is another user's.
    }
  },

  processIdentity,
  listsOwnPids,
  ownProcessView,

  findInContainer(ownPid, identity, view) {
    // The search below would slow every launch after a crash.
    if (view?.pids === namespace('pid') && listsOwnPids()) return undefined;
    if (!identity.startsWith(`${bootId()} `) || bootId() === '') return undefined;
    const innermost = new RegExp(`^NSpid:.*\\t${ownPid}$`, 'm');
    return numbersIn('/proc').find(
      pid => innermost.test(textAt(`${pid}/status`)) && processIdentity(pid) === identity,
    );
  },

  wouldBeListed({boot, pids}) {
    const own = ownProcessView();
    return boot === own.boot && listsOwnPids() && (pids === own.pids || own.pids === OUTERMOST);
  },

  gitObstacle: () => undefined,
  sessionWarning: () => undefined,

  /** Prebuilt addons need glibc. Node's report is the authority, but would slow every start, so it is asked only in doubt. */
  fitsPrebuiltAddons: () =>
    /\/libc(\.so\.6|-2\.\d+\.so)$/m.test(textAt('self/maps')) ||
    'glibcVersionRuntime' in (process.report.getReport() as {header: object}).header,
};
