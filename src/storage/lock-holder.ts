/**
 * Who holds a lock, and whether they live. The lock's link is a claim: a pid, and what tells that process from
 * others. That settles it only for those who could see the process, which a sandbox, a container or another host
 * cannot. So a note beside the lock's folder says where the holder runs, and the holder touches it every few seconds.
 * One that cannot be seen counts as alive until someone has watched its note lie still.
 *
 * The claim has the form that 0.1.0 reads and writes. That release leaves no note, so its process alone counts.
 */
import {closeSync, fstatSync, openSync, readFileSync, statSync, writeFileSync} from 'node:fs';
import {uptime} from 'node:os';
import {dirname} from 'node:path';
import {platform} from '../platform/current.js';
import type {ProcessView} from '../platform/platform.js';
import {FILE_MODE, socketPath} from './paths.js';

/** A faster heartbeat would wake an idle server more, and a longer silence would delay a launch that waits it out. */
export const BEAT_MS = 2000;
export const SILENCE_MS = 7000;

interface Note extends ProcessView {
  claim: string;
  dataDir: string;
  socket: string;
  /** The socket's folder is known by its device and inode, since one path can be two folders to two processes. */
  socketFolder: string;
}

export interface Holder {
  claim: string;
  /** The pid is as this process lists it. It is undefined if the holder cannot be seen from here, and so may have ended. */
  pid: number | undefined;
  note: Note | undefined;
  /** The last heartbeat is timed by the holder's clock, so only a change in it means anything. */
  beatAt: number | undefined;
}

export const noteFile = (lockFolder: string): string => `${lockFolder}.json`;

/** Returns undefined if the path is missing, or is closed to this process. */
export function inodeOf(path: string): string | undefined {
  try {
    const {dev, ino} = statSync(path, {bigint: true});
    return `${String(dev)}:${String(ino)}`;
  } catch {
    return undefined;
  }
}

const socketFolderOf = (dataDir: string): string => inodeOf(dirname(socketPath(dataDir))) ?? '';

/** Returns whether the note could be written. */
export function writeNote(lockFolder: string, claim: string, dataDir: string): boolean {
  const note: Note = {
    claim,
    dataDir,
    socket: socketPath(dataDir),
    socketFolder: socketFolderOf(dataDir),
    ...platform.ownProcessView(),
  };
  try {
    writeFileSync(noteFile(lockFolder), JSON.stringify(note), {mode: FILE_MODE});
    return true;
  } catch {
    // A full disk may take a link and no file, and must not cost the user a terminal.
    return false;
  }
}

/** Returns undefined unless the note is whole, and about this claim. */
function readNote(lockFolder: string, claim: string): {note: Note; beatAt: number} | undefined {
  let file: number | undefined;
  try {
    // NFS would answer a bare stat from its cache, and asks its server when a file is opened.
    file = openSync(noteFile(lockFolder), 'r');
    const note = JSON.parse(readFileSync(file, 'utf8')) as Note;
    return note.claim === claim ? {note, beatAt: fstatSync(file).mtimeMs} : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Returns undefined if the claim is nobody's, or its process has surely ended. */
export function holderOf(lockFolder: string, claim: string): Holder | undefined {
  const [, ownPid, identity] = /^(\d+):(.*)$/.exec(claim) ?? [];
  if (identity === undefined) return undefined;
  const {note, beatAt} = readNote(lockFolder, claim) ?? {};
  const pid = findProcess(Number(ownPid), identity, note);
  if (pid !== undefined) return {claim, pid, note, beatAt};
  if (!note || beatAt === undefined || platform.wouldBeListed(note)) return undefined;
  const hasRebooted = note.host === platform.ownProcessView().host && beatAt < Date.now() - uptime() * 1000;
  return hasRebooted ? undefined : {claim, pid, note, beatAt};
}

/** The data folder, if these are the arguments of a server. */
export function dataDirIn(args: readonly string[]): string | undefined {
  const script = args.findIndex(arg => arg.endsWith('/server/main.js'));
  return script < 0 ? undefined : args[script + 1];
}

/** The data folder that the holder was started on, as it names it. */
export function servedFolder({note, pid}: Holder): string | undefined {
  return note || pid === undefined ? note?.dataDir : dataDirIn(platform.argumentsOf(pid));
}

/** Whether the holder listens elsewhere than at the socket that this process would try. */
export function listensElsewhere({note}: Holder, dataDir: string): boolean {
  if (!note) return false;
  // Within one mount namespace, another inode means only that a cleaner of /tmp removed the folder.
  const hasOtherTmp =
    note.mounts !== platform.ownProcessView().mounts && note.socketFolder !== socketFolderOf(dataDir);
  return hasOtherTmp || note.socket !== socketPath(dataDir);
}

/** The pid by which a process is listed here. It is another than its own if it runs in a container below this one. */
const findProcess = (ownPid: number, identity: string, view?: ProcessView): number | undefined =>
  platform.processIdentity(ownPid) === identity ? ownPid : platform.findInContainer(ownPid, identity, view);
