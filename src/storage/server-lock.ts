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
import {lstatSync, readdirSync, readlinkSync, rmSync, symlinkSync} from 'node:fs';
import {utimes} from 'node:fs/promises';
import {join} from 'node:path';
import {codeOf} from '../base/failure.js';
import {platform} from '../platform/current.js';
import {isGone} from './inventory.js';
import {BEAT_MS, type Holder, holderOf, inodeOf, noteFile, servedFolder, writeNote} from './lock-holder.js';
import {makePrivateFolder, socketPath} from './paths.js';

export interface LockOptions {
  /** The lock is taken even if this pid holds it, since that holder is exiting. */
  despite?: number;
  /** The lock is taken even from this claim, whose holder cannot be seen and has stopped its heartbeat. */
  silent?: string;
  /** Called if this process was frozen for so long that another took it for dead, and took the lock. */
  lost?: () => void;
}

export interface Lock {
  /** Whether its files are the very ones that this process made. Those of a copy or of another server are not. */
  state(): 'held' | 'gone' | 'replaced';
  /** Takes a lock in this one's place. Undefined if another server has it. */
  takeAgain(dataDir: string): Lock | undefined;
  release(): void;
}

/** These errors mean that the data folder cannot be written, for now or for good. */
const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT', 'ENOTDIR'];

const ownFolder = (dataDir: string): string => join(dataDir, 'lock');
const spareFolder = (dataDir: string): string => socketPath(dataDir).replace(/sock$/, 'lock');

function generations(folder: string): number[] {
  return readdirSync(folder).map(Number).filter(Number.isInteger);
}

function highest(folder: string): number {
  return Math.max(0, ...generations(folder));
}

function claimIn(folder: string): string | undefined {
  try {
    return readlinkSync(join(folder, String(highest(folder))));
  } catch (error) {
    // EINVAL means that the file is not a link.
    if (['ENOENT', 'EINVAL', ...UNWRITABLE].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

function holderIn(folder: string, dataDir: string): Holder | undefined {
  const holder = holderOf(folder, claimIn(folder) ?? '');
  const served = holder && servedFolder(holder);
  // A copy of a data folder has the original's lock in it, which holds only the original.
  const isCopy =
    served !== undefined &&
    folder === ownFolder(dataDir) &&
    inodeOf(served) !== inodeOf(dataDir) &&
    claimIn(ownFolder(served)) === holder?.claim;
  return isCopy ? undefined : holder;
}

/** Touches the note regularly, for processes that cannot see this one. Returns a function that stops that. */
function startHeartbeat(folder: string, generation: number, lost: LockOptions['lost']): () => void {
  let last = Date.now();
  const timer = setInterval(() => {
    const now = new Date();
    const wasFrozen = now.getTime() - last > 2 * BEAT_MS;
    last = now.getTime();
    if (wasFrozen && claimIn(folder) !== undefined && highest(folder) > generation) lost?.();
    // Where the note cannot be touched, the lock still holds against all who can see this process.
    else utimes(noteFile(folder), now, now).catch(() => undefined);
  }, BEAT_MS).unref();
  return () => clearInterval(timer);
}

/** A deleted file's inode is soon used again, so the time counts too. Undefined if it cannot be looked at. */
function stampOf(path: string): string | undefined {
  try {
    const {ino, ctimeMs} = lstatSync(path);
    return `${ino} ${ctimeMs}`;
  } catch {
    return undefined;
  }
}

/** Whether the folder has a higher generation. Returns false if it cannot be read. */
function isOutranked(folder: string, generation: number): boolean {
  try {
    return highest(folder) > generation;
  } catch {
    return false;
  }
}

function heldLock(
  folder: string,
  generation: number,
  {claim, hadNote, lost}: {claim: string; hadNote: boolean} & Pick<LockOptions, 'lost'>,
): Lock {
  const link = join(folder, String(generation));
  const stamp = stampOf(link);
  const stopHeartbeat = startHeartbeat(folder, generation, lost);
  let isReleased = false;
  const release = (): void => {
    isReleased = true;
    stopHeartbeat();
    try {
      // If the link is not the one that this process made, a release would free another server's lock.
      if (stampOf(link) === stamp) symlinkSync('free', join(folder, String(generation + 1)));
    } catch {
      // The end of this process frees the lock too.
    }
  };
  return {
    release,
    state() {
      if ((stampOf(link) ?? stamp) !== stamp) return 'replaced';
      if (isGone(link)) return claimIn(folder) === undefined ? 'gone' : 'replaced';
      // A backup that is copied over the folder can bring a higher number, by which others would find no server here.
      if (!isReleased && isOutranked(folder, generation)) return 'replaced';
      return hadNote && isGone(noteFile(folder)) ? 'gone' : 'held';
    },
    takeAgain(dataDir) {
      const lock = takeLock(dataDir, {silent: claim, lost});
      if (lock) release();
      return lock;
    },
  };
}

function takeIn(
  [folder, other]: [string, string],
  dataDir: string,
  {despite, silent, lost}: LockOptions,
): Lock | undefined {
  const isHeld = (at: string): boolean => {
    const claim = holderIn(at, dataDir)?.claim;
    return claim !== undefined && claim !== silent && parseInt(claim, 10) !== despite;
  };
  makePrivateFolder(folder);
  const generation = highest(folder) + 1;
  if (isHeld(folder)) return undefined;
  const claim = `${process.pid}:${platform.processIdentity('self') ?? ''}`;
  try {
    symlinkSync(claim, join(folder, String(generation)));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return undefined;
    throw error;
  }
  if (highest(folder) !== generation) return undefined;
  const lock = heldLock(folder, generation, {claim, hadNote: writeNote(folder, claim, dataDir), lost});
  // The other folder is checked only after the claim is made, so that two servers cannot both miss each other.
  if (isHeld(other)) {
    lock.release();
    return undefined;
  }
  for (const old of generations(folder))
    if (old < generation) rmSync(join(folder, String(old)), {force: true});
  return lock;
}

/** The server of a data folder, unless it has surely ended. */
export function findHolder(dataDir: string): Holder | undefined {
  const holders = [spareFolder(dataDir), ownFolder(dataDir)].map(folder => holderIn(folder, dataDir));
  return holders.find(holder => holder?.pid !== undefined) ?? holders.find(Boolean);
}

/** This is quicker than `findHolder`, and misses a server whose data folder could take no lock. */
export const isClaimed = (dataDir: string): boolean => holderIn(ownFolder(dataDir), dataDir) !== undefined;

/** The pid of the server for a data folder, if it is seen to be alive. */
export const lockHolder = (dataDir: string): number | undefined => findHolder(dataDir)?.pid;

/** Returns undefined if another server has the lock. */
export function takeLock(dataDir: string, options: LockOptions = {}): Lock | undefined {
  const [own, spare] = [ownFolder(dataDir), spareFolder(dataDir)];
  try {
    return takeIn([own, spare], dataDir, options);
  } catch (error) {
    if (!UNWRITABLE.includes(codeOf(error) ?? '')) throw error;
    return takeIn([spare, own], dataDir, options);
  }
}
