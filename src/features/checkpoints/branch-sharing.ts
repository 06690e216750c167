import {isWithin} from '../../git/snapshots/names.js';
import {canonical} from '../../platform/paths.js';
import {log} from '../../storage/log.js';
import type {Found} from '../conversations/found.js';
import type {Checkpoints} from './checkpoints.js';
import {timelineOf} from './conversation-state.js';
import {renumber, shareWithBranch} from './numbering.js';
import {entriesOf} from './records.js';

/** Gives a branch the checkpoints of the turns that it keeps. The branch is made already, so nothing here may fail it. */
export async function shareCheckpointsWithBranch(
  checkpoints: Checkpoints,
  {agentStore, summary}: Found,
  {id, before}: {id: string; before: number},
): Promise<void> {
  for (const project of await checkpoints.projects.all(agentStore.env)) {
    const {root} = project;
    const isWorkedIn = (): boolean => entriesOf(project, summary.id).length > 0;
    if (!isWithin(root, canonical(summary.cwd)) && !isWorkedIn()) continue;
    await checkpoints.current({root, env: agentStore.env});
    if (!isWorkedIn()) continue;
    const {turns = []} = (await timelineOf(checkpoints.store, {agentStore, id: summary.id})) ?? {};
    renumber(project.records.entries, summary.id, turns);
    shareWithBranch(project.records.entries, {
      source: summary.id,
      branch: id,
      kept: turns.filter(({at}) => at < before),
    });
    await project.save().catch(log);
  }
}
