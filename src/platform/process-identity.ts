/** Tells one process from every other, as far as this process's view of the system allows. */
import {spawnSync} from 'node:child_process';
import {readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {hostname} from 'node:os';

const IS_LINUX = process.platform === 'linux';
/** Linux gives this number to the pid namespace that holds all others. */
const OUTERMOST = 'pid:[4026531836]';

/** Empty once the process has ended, and where a sandbox hides it. */
function fromProc(path: string, read: (path: string, encoding: 'utf8') => string = readFileSync): string {
  try {
    return read(`/proc/${path}`, 'utf8').trim();
  } catch {
    return '';
  }
}

const namespace = (kind: string): string => fromProc(`self/ns/${kind}`, readlinkSync);
const bootId = (): string => fromProc('sys/kernel/random/boot_id');

/** Tells a live process from a later one with the same pid. Undefined if it has ended. */
export function processIdentity(pid: number | 'self'): string | undefined {
  if (!IS_LINUX) {
    const args = ['-o', 'state=,lstart=', '-p', String(pid === 'self' ? process.pid : pid)];
    const {stdout} = spawnSync('/bin/ps', args, {encoding: 'utf8', env: {TZ: 'UTC'}});
    return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout)?.[1];
  }
  const stat = fromProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return stat === '' || fields[0] === 'Z' ? undefined : `${bootId()} ${fields[19] ?? ''}`;
}

/** The pid by which a process is listed here. It is another than its own if it runs in a container below this one. */
export function findProcess(ownPid: number, identity: string, vantage?: Vantage): number | undefined {
  if (processIdentity(ownPid) === identity) return ownPid;
  // The search below would slow every launch after a crash.
  if (vantage?.pids === namespace('pid') && listsOwnPids()) return undefined;
  if (!IS_LINUX || !identity.startsWith(`${bootId()} `) || bootId() === '') return undefined;
  const innermost = new RegExp(`^NSpid:.*\\t${ownPid}$`, 'm');
  return readdirSync('/proc')
    .map(Number)
    .find(pid => pid > 0 && innermost.test(fromProc(`${pid}/status`)) && processIdentity(pid) === identity);
}

/** Empty where the system does not tell. */
export const argumentsOf = (pid: number): string[] => fromProc(`${pid}/cmdline`).split('\0');

/** A pid namespace that has no /proc of its own lists pids that mean other processes to `kill`. */
export const listsOwnPids = (): boolean =>
  !IS_LINUX || fromProc('self', readlinkSync) === String(process.pid);

/** What decides which processes and files a process can see. */
export interface Vantage {
  host: string;
  /** One run of one system. A time namespace counts as another, since it shifts every process's starting time. */
  boot: string;
  pids: string;
  mounts: string;
}

export function ownVantage(): Vantage {
  const host = hostname();
  const boot = IS_LINUX ? `${bootId()} ${namespace('time')}` : host;
  return {host, boot, pids: namespace('pid'), mounts: namespace('mnt')};
}

/** Whether a process with that vantage has surely ended if `findProcess` does not find it. */
export function wouldBeListed({boot, pids}: Vantage): boolean {
  const own = ownVantage();
  return boot === own.boot && listsOwnPids() && (pids === own.pids || own.pids === OUTERMOST);
}
