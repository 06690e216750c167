import {join} from 'node:path';
import {textOf} from '../../git/snapshots/names.js';
import {log} from '../../storage/log.js';
import type {Found} from '../conversations/found.js';
import type {Checkpoints} from './checkpoints.js';
import {entriesOf} from './records.js';

/** The files that a conversation's kept turns changed, by a command as well as by an edit. Someone else's are left out. */
export async function filesChangedIn(
  checkpoints: Checkpoints,
  {agentStore, summary}: Found,
): Promise<string[]> {
  const {env} = agentStore;
  const projects = (await checkpoints.projects.all(env)).filter(
    project => entriesOf(project, summary.id).length > 0,
  );
  await Promise.all(projects.map(({root}) => checkpoints.current({root, env}).catch(log)));
  return projects.flatMap(project =>
    entriesOf(project, summary.id)
      .flatMap(({kind, changes}) => (kind === 'turn' ? changes : []))
      .flatMap(({path, by}) => (by === 'unclear' ? [] : join(project.root, textOf(path)))),
  );
}
