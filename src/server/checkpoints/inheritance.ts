import {isWithin} from '../../checkpoints/names.js';
import {bequeath, renumber} from '../../checkpoints/numbering.js';
import {entriesOf} from '../../checkpoints/records.js';
import {canonical} from '../../storage/paths.js';
import type {Found} from '../catalog.js';
import {log} from '../log.js';
import type {Server} from '../server.js';
import {chronicleOf} from './standing.js';

/** To a branch that was cut at `before`. The branch is made already, so nothing here may fail it. */
export async function bequeathCheckpoints(
  {checkpoints, store}: Server,
  {place, summary}: Found,
  {id, before}: {id: string; before: number},
): Promise<void> {
  for (const project of await checkpoints.all(place.env)) {
    const {root} = project;
    const isWorkedIn = (): boolean => entriesOf(project, summary.id).length > 0;
    if (!isWithin(root, canonical(summary.cwd)) && !isWorkedIn()) continue;
    await checkpoints.current({root, env: place.env});
    if (!isWorkedIn()) continue;
    const {turns = []} = (await chronicleOf(store, {place, id: summary.id})) ?? {};
    renumber(project.records.entries, summary.id, turns);
    bequeath(project.records.entries, {
      source: summary.id,
      branch: id,
      kept: turns.filter(({at}) => at < before),
    });
    await project.save().catch(log);
  }
}
