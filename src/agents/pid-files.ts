/** For agents that keep `sessions/<pid>.json` for each of their processes, naming the conversation that it has open. */
import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {platform} from '../platform/current.js';
import type {ProcessInfo} from '../platform/platform.js';
import type {RunningAgent} from './driver.js';
import {parseRecord, readStart} from './file-ends.js';
import {type AgentStore, isId} from './store.js';

export interface PidFile {
  sessionId: string;
  status?: string;
  cwd?: string;
}

/** The clocks of files and of processes are both coarse. */
const SLACK_MS = 100;

/** A pid file outlives a kill, and after a reboot its pid can be another process's. */
export async function wasWrittenBy(process: ProcessInfo | undefined, path: string): Promise<boolean> {
  const writtenAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? -Infinity;
  return process !== undefined && writtenAt >= process.startedAt - SLACK_MS;
}

async function pidFileOf(process: ProcessInfo | undefined, {home}: AgentStore): Promise<PidFile | undefined> {
  const path = join(home, 'sessions', `${process?.pid ?? 0}.json`);
  const record: Partial<PidFile> | undefined = (await wasWrittenBy(process, path))
    ? parseRecord(await readStart(path))
    : undefined;
  return isId(record?.sessionId)
    ? {sessionId: record.sessionId, status: record.status, cwd: record.cwd}
    : undefined;
}

/** The nearest process that has a file at all is the agent. One further down was started by it. */
export async function ownPidFile({job, agentStore}: RunningAgent): Promise<PidFile | undefined> {
  for (const process of job) {
    if (await wasWrittenBy(process, join(agentStore.home, 'sessions', `${process.pid}.json`)))
      return pidFileOf(process, agentStore);
  }
  return undefined;
}

export async function ownerByPidFile(id: string, store: AgentStore): Promise<number | undefined> {
  const pids = (await readdir(join(store.home, 'sessions')).catch(() => []))
    .map(name => parseInt(name, 10))
    .filter(Boolean);
  for (const pid of pids)
    if ((await pidFileOf(await platform.processInfo(pid), store))?.sessionId === id) return pid;
  return undefined;
}
