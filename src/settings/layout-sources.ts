/** Where layouts are found. Of two with one name, the project's beats the user's, which beats a preset. */
import {existsSync, readdirSync} from 'node:fs';
import {basename, join} from 'node:path';
import {isFolder} from '../platform/paths.js';
import {packaged} from '../storage/paths.js';

export interface LayoutSource {
  name: string;
  source: 'preset' | 'user' | 'project';
  path: string;
}

export const PROJECT_LAYOUT = 'project';

/** Whether a value of --layout that is no layout's name can be a file's path. */
export const isLayoutPath = (layout: string): boolean => /[/.]/.test(layout);

export const projectLayoutFile = (project: string): string => join(project, '.reprise', 'layout.json');
export const userLayoutFile = (configDir: string, name: string): string =>
  join(configDir, 'layouts', `${name}.json`);

function inFolder(folder: string, source: LayoutSource['source']): LayoutSource[] {
  const files = isFolder(folder) ? readdirSync(folder).filter(file => file.endsWith('.json')) : [];
  return files.sort().map(file => ({name: basename(file, '.json'), source, path: join(folder, file)}));
}

export function layoutSources(configDir: string, project: string): LayoutSource[] {
  const own: LayoutSource = {name: PROJECT_LAYOUT, source: 'project', path: projectLayoutFile(project)};
  const all = [
    ...inFolder(packaged('layouts'), 'preset'),
    ...inFolder(join(configDir, 'layouts'), 'user'),
    ...(existsSync(own.path) ? [own] : []),
  ];
  return [...new Map(all.map(layout => [layout.name, layout])).values()];
}
