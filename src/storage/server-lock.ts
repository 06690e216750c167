/**
 * One server per data folder, without flock, which Node lacks. A server takes the lock by creating
 * the next numbered file in `lock/`, which only one process can do, and may try only when the
 * holder of the highest number is gone. Nobody removes the highest file, so two processes that
 * both find a dead holder cannot both replace it. Whether a socket answers plays no part: a busy
 * or stopped server still holds the lock.
 *
 * The files are symbolic links, which appear whole and need no content written. If the data folder
 * takes none, because it is full or read-only, a spare folder beside the socket serves instead.
 */
import {spawnSync} from 'node:child_process';
import {readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {codeOf} from '../model/failure.js';
import {makePrivateFolder, socketPath} from './paths.js';

/** Tells a live process from a later one with the same pid. Undefined if it has ended. */
function processIdentity(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    const {stdout} = spawnSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], {
      encoding: 'utf8',
      env: {TZ: 'UTC'},
    });
    return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout)?.[1];
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot} ${fields[19] ?? ''}`;
  } catch {
    return undefined;
  }
}

/** The data folder cannot be written, for now or for good. */
const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT', 'ENOTDIR'];

const ownFolder = (dataDir: string): string => join(dataDir, 'lock');
const spareFolder = (dataDir: string): string => socketPath(dataDir).replace(/sock$/, 'lock');

function generations(folder: string): number[] {
  return readdirSync(folder).map(Number).filter(Number.isInteger);
}

function highest(folder: string): number {
  return Math.max(0, ...generations(folder));
}

function holderIn(folder: string): number | undefined {
  try {
    const [, pid, identity] = /^(\d+):(.+)$/.exec(readlinkSync(join(folder, String(highest(folder))))) ?? [];
    return identity && processIdentity(Number(pid)) === identity ? Number(pid) : undefined;
  } catch (error) {
    // EINVAL is something other than a link.
    if (['ENOENT', 'EINVAL', ...UNWRITABLE].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

function takeIn(folder: string, other: string, despite: number | undefined): (() => void) | undefined {
  const isHeld = (at: string): boolean => ![undefined, despite].includes(holderIn(at));
  makePrivateFolder(folder);
  const generation = highest(folder) + 1;
  if (isHeld(folder)) return undefined;
  try {
    symlinkSync(`${process.pid}:${processIdentity(process.pid) ?? ''}`, join(folder, String(generation)));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return undefined;
    throw error;
  }
  if (highest(folder) !== generation) return undefined;
  const release = (): void => {
    try {
      symlinkSync('free', join(folder, String(generation + 1)));
    } catch {
      // The end of this process frees the lock too.
    }
  };
  // Looking only now, two servers in different folders cannot both miss the other.
  if (isHeld(other)) {
    release();
    return undefined;
  }
  for (const old of generations(folder))
    if (old < generation) rmSync(join(folder, String(old)), {force: true});
  return release;
}

/** The pid of the live server for a data folder. */
export function lockHolder(dataDir: string): number | undefined {
  return holderIn(spareFolder(dataDir)) ?? holderIn(ownFolder(dataDir));
}

/** Returns the function that releases the lock, or undefined if another server has it. `despite` is one that is exiting. */
export function takeLock(dataDir: string, {despite}: {despite?: number} = {}): (() => void) | undefined {
  const [own, spare] = [ownFolder(dataDir), spareFolder(dataDir)];
  try {
    return takeIn(own, spare, despite);
  } catch (error) {
    if (!UNWRITABLE.includes(codeOf(error) ?? '')) throw error;
    return takeIn(spare, own, despite);
  }
}
