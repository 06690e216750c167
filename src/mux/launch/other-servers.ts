/**
 * A copy of a data folder names the same conversations as the original. Most agents leave no sign of which one they
 * have open, so the other server's saved state is the only thing that tells.
 */
import {readdir, readFile} from 'node:fs/promises';
import {basename, dirname} from 'node:path';
import {argumentsOf} from '../../agents/recognition.js';
import type {Agent} from '../../agents/registry.js';
import {platform} from '../../platform/current.js';
import {dataDirIn} from '../../storage/lock-holder.js';
import {socketPath, stateFile} from '../../storage/paths.js';
import {STATE_FORMAT} from '../../workspace/records.js';

async function panesWith(dataDir: string, agent: Agent, id: string): Promise<string[]> {
  try {
    return STATE_FORMAT.parse(JSON.parse(await readFile(stateFile(dataDir), 'utf8')))
      .workspaces.flatMap(({panes}) => panes)
      .filter(({handle}) => handle?.agent === agent.id && handle.id === id && !handle.fork)
      .map(pane => pane.id);
  } catch {
    // The state belongs to another user, or to a newer Reprise.
    return [];
  }
}

/** The agent's process that has a conversation open in a pane of another server than the one at `socket`. */
export async function ownerInOtherServer(
  socket: string,
  agent: Agent,
  id: string,
): Promise<number | undefined> {
  // As a rule there is no other server, and a revival should not read the process table once for each pane.
  const names = await readdir(dirname(socket)).catch(() => []);
  if (!names.some(name => name.endsWith('.sock') && name !== basename(socket))) return undefined;
  const all = await platform.allProcesses();
  for (const server of all) {
    const dataDir = dataDirIn(server.argv);
    if (dataDir === undefined || server.pid === process.pid || socketPath(dataDir) === socket) continue;
    const panes = await panesWith(dataDir, agent, id);
    if (panes.length === 0) continue;
    for (const candidate of all.filter(({argv}) => argumentsOf(agent, argv))) {
      const {REPRISE_SOCKET, REPRISE_PANE} = (await platform.invocationOf(candidate)).env ?? {};
      const isInPane =
        REPRISE_PANE === undefined
          ? candidate.parent === server.pid
          : REPRISE_SOCKET === socketPath(dataDir) && panes.includes(REPRISE_PANE);
      if (isInPane) return candidate.pid;
    }
  }
  return undefined;
}
