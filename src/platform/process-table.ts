/** The system's processes: from /proc on Linux, and from ps elsewhere. */
import {execFile} from 'node:child_process';
import {readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {uptime} from 'node:os';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {promisify} from 'node:util';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The group that has its terminal. */
  foreground: number;
  startedAt: number;
  argv: string[];
}

const IS_LINUX = process.platform === 'linux';
const TICK_MS = 10;
/** A launcher may start a launcher. Anything deeper is the program's own work. */
const MAX_LAUNCHERS = 3;

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // It has ended, or is another user's.
  }
}

function fromProc(pid: number): ProcessInfo[] {
  const stat = procFile(pid, 'stat');
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (stat === '' || state === 'Z') return [];
  const [parent = 0, group = 0, , , foreground = 0] = fields.map(Number);
  const startedAt = Date.now() - uptime() * 1000 + Number(fields[18]) * TICK_MS;
  return [
    {
      pid,
      parent,
      group,
      foreground,
      startedAt,
      argv: procFile(pid, 'cmdline').replace(/\0+$/, '').split('\0'),
    },
  ];
}

/** ps joins the arguments with spaces, so one that holds a space comes back as several. */
async function fromPs(selection: string[]): Promise<ProcessInfo[]> {
  const args = [...selection, '-ww', '-o', 'pid=,ppid=,pgid=,tpgid=,state=,lstart=,command='];
  const {stdout} = await promisify(execFile)('/bin/ps', args, {env: {TZ: 'UTC'}, maxBuffer: Infinity}).catch(
    () => ({stdout: ''}),
  );
  return stdout.split('\n').flatMap(line => {
    const words = line.trim().split(/\s+/);
    const [pid = 0, parent = 0, group = 0, foreground = 0] = words.map(Number);
    const startedAt = Date.parse(`${words.slice(5, 10).join(' ')} UTC`);
    return pid === 0 || words[4]?.startsWith('Z')
      ? []
      : {pid, parent, group, foreground, startedAt, argv: words.slice(10)};
  });
}

/** Undefined once it has ended. */
export async function processInfo(pid: number): Promise<ProcessInfo | undefined> {
  return (IS_LINUX ? fromProc(pid) : await fromPs(['-p', String(pid)]))[0];
}

export function isRunning(pid: number): boolean {
  try {
    // Where nothing reaps orphans, one that has ended can still be signalled.
    return IS_LINUX ? fromProc(pid).length > 0 : process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function allProcesses(): Promise<ProcessInfo[]> {
  if (!IS_LINUX) return fromPs(['-A']);
  const all: ProcessInfo[] = [];
  for (const [index, pid] of readdirSync('/proc').map(Number).filter(Boolean).entries()) {
    all.push(...fromProc(pid));
    if (index % 100 === 99) await nextTurn();
  }
  return all;
}

/** A process and what it has started within its own job, nearest first. The real program behind a launcher is among them. */
export async function jobOf(pid: number): Promise<ProcessInfo[]> {
  const first = await processInfo(pid);
  if (!first) return [];
  const group = IS_LINUX ? undefined : await fromPs(['-g', String(first.group)]);
  const childrenOf = ({pid}: ProcessInfo): ProcessInfo[] =>
    group?.filter(({parent}) => parent === pid) ??
    procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number).flatMap(fromProc);
  const levels = [[first]];
  while (levels.length <= MAX_LAUNCHERS)
    levels.push((levels.at(-1) ?? []).flatMap(childrenOf).filter(child => child.group === first.group));
  return levels.flat();
}

/** The environment that a process started with. Undefined where the system does not tell. */
export function environmentOf(pid: number): Record<string, string> | undefined {
  const pairs = procFile(pid, 'environ')
    .split('\0')
    .filter(pair => pair.includes('='));
  return pairs.length > 0
    ? Object.fromEntries(
        pairs.map(pair => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
      )
    : undefined;
}

/** The descriptors of this process that are the master ends of ptys. Only Linux passes them on to a child. */
export function ptyMasters(): number[] {
  const isMaster = (fd: number): boolean => {
    try {
      return readlinkSync(`/proc/self/fd/${fd}`).endsWith('/ptmx');
    } catch {
      return false;
    }
  };
  return IS_LINUX ? readdirSync('/proc/self/fd').map(Number).filter(isMaster) : [];
}
