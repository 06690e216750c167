/** Finds a project to go to: the last one, a recent one, or any folder. */
import {readdir, stat} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {openWorkspace} from '../opening.js';
import {type Call, type Handlers, viewerOf} from './call.js';
import {pathOf} from './targets.js';

const MAX_FOLDERS = 500;

/** A folder on a disk that has gone to sleep must not hold up the keys. */
async function foldersAmong(paths: readonly string[]): Promise<string[]> {
  const found = await Promise.all(paths.map(path => stat(path).catch(() => undefined)));
  return paths.filter((_, at) => found[at]?.isDirectory());
}

/** The folder that a path names, then those in it if it ends in a slash, else those whose names hold its last part. */
async function foldersFor(call: Call, typed: string): Promise<string[]> {
  const path = pathOf(call, typed);
  const begun =
    typed === '~' || /(^|\/)\.\.$|^\.$/.test(typed) ? '' : typed.slice(typed.lastIndexOf('/') + 1);
  const parent = begun === '' || begun === '.' ? path : dirname(path);
  const place = (name: string): number => name.toLowerCase().indexOf(begun.toLowerCase());
  const names = (await readdir(parent, {withFileTypes: true}).catch(() => []))
    .filter(entry => !entry.isFile() && place(entry.name) >= 0)
    .map(({name}) => name)
    .filter(name => !name.startsWith('.') || begun.startsWith('.'))
    .sort((a, b) => Number(place(a) > 0) - Number(place(b) > 0) || a.localeCompare(b));
  return foldersAmong([...new Set([path, ...names.slice(0, MAX_FOLDERS).map(name => join(parent, name))])]);
}

export const PROJECTS: Handlers<'last-project' | 'folders'> = {
  async 'last-project'(call) {
    const {store} = call.mux;
    const viewer = viewerOf(call);
    const last = [viewer.previous ?? [], store.state.recent ?? []]
      .flat()
      .map(({project, name}) => store.find(project, name))
      .find(record => record && record !== viewer.workspace.record);
    if (!last) throw new Failure('No other project has been open');
    const {project, name} = last;
    const workspace = await openWorkspace(call, {project, name, cwd: project});
    void call.mux.emitWorkspace({type: 'attached', workspace, env: call.env});
    if (viewer.isAttached) viewer.show(workspace);
  },

  async folders(call) {
    const [typed] = call.operands;
    if (typed !== undefined) return foldersFor(call, typed);
    return foldersAmong([...new Set(call.mux.store.state.recent?.map(({project}) => project))]);
  },
};
