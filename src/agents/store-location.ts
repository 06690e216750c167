/**
 * Works out where one launch of an agent keeps its conversations: under its home, unless an entry of `elsewhere` in
 * agents.json applies. What flags and variables said is remembered with each conversation, as its `Home`. Settings are
 * read anew each time, as the agent reads them at each launch.
 */
import {readFileSync, statSync} from 'node:fs';
import {resolve} from 'node:path';
import {stripComments} from 'jsonc-parser';
import type {Environment} from '../base/environment.js';
import type {Handle, Home} from '../base/handle.js';
import {expandHome} from '../platform/paths.js';
import type {Platform} from '../platform/platform.js';
import type {Agent} from './registry.js';

type Elsewhere = Agent['elsewhere'][number];
type Setting = NonNullable<Elsewhere['setting']>;

/** Settings files are read on the event loop, so a larger one is ignored. */
const MAX_SETTINGS_BYTES = 1024 * 1024;

/** `paths` are the patterns of conversations' files, relative to `folder`. */
export interface StoreLocation {
  folder: string;
  paths: readonly string[];
}

/** A store is chosen by a flag, by a variable, or by a flag and a variable that mean the same. */
export interface StoreChoice {
  flag?: string;
  variable?: string;
}

export const storeChoices = ({home, elsewhere}: Agent): StoreChoice[] =>
  home ? [home, ...elsewhere] : elsewhere;

/** The name under which a `Home` holds a choice's value. */
export const nameOf = ({flag, variable}: StoreChoice): string => variable ?? flag ?? '';

/** The environment in which an agent finds the store of a conversation that has this home. */
export function withHome(agent: Agent, env: Environment, home: Home | undefined): Environment {
  const [choices, values] =
    typeof home === 'object'
      ? [storeChoices(agent), home]
      : [[agent.home], {[agent.home?.variable ?? '']: home}];
  const names = choices.flatMap(choice => choice?.variable ?? []);
  return Object.fromEntries([
    ...Object.entries(env).filter(([name]) => !names.includes(name)),
    ...names.flatMap(name => (values[name] === undefined ? [] : [[name, values[name]] as const])),
  ]);
}

/**
 * A file is read as strictly as its agent reads it, which is more so than Reprise reads its own. One that is missing or
 * broken sets nothing, and it is for the agent to complain of it.
 */
function settingIn(path: string, {key, comments}: Setting): unknown {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats?.isFile() || stats.size > MAX_SETTINGS_BYTES) return undefined;
    const text = new TextDecoder().decode(readFileSync(path));
    return key
      .split('.')
      .reduce<unknown>(
        (object, name) => (object as Record<string, unknown> | undefined)?.[name],
        JSON.parse(comments ? stripComments(text) : text),
      );
  } catch {
    return undefined;
  }
}

const withVariables = (text: string, env: Environment): string =>
  text.replace(/\$\w+|\$\{\w+\}/g, mention => env[mention.replace(/\W/g, '')] ?? mention);

/** `env` must come from `withHome`. */
export function locateStore(
  agent: Agent,
  {cwd, home: remembered}: Pick<Handle, 'cwd' | 'home'>,
  {env, platform}: {env: Environment; platform: Platform['name']},
): {home: string; elsewhere: StoreLocation | undefined} {
  const values = typeof remembered === 'object' ? remembered : env;
  const pathFrom = (folder: string, path: string): string => resolve(folder, expandHome(path, env['HOME']));

  const {default: usual = '~'} = agent.home ?? {};
  const given = typeof remembered === 'object' ? remembered[nameOf(agent.home ?? {})] : remembered;
  const home = pathFrom(cwd, given ?? (typeof usual === 'string' ? usual : usual[platform]));

  const valueOf = ({setting, ...choice}: Elsewhere): string | undefined => {
    if (!setting) return values[nameOf(choice)];
    const value = setting.files
      .map(file => (file.startsWith('{cwd}/') ? cwd + file.slice('{cwd}'.length) : pathFrom(home, file)))
      .map(path => settingIn(path, setting))
      .find(value => value !== undefined);
    if (typeof value !== 'string') return undefined;
    return setting.expands ? withVariables(value, env) : value;
  };
  for (const entry of agent.elsewhere) {
    const value = (entry.platform ?? platform) === platform && valueOf(entry);
    if (!value) continue;
    const folder = pathFrom(entry.from === undefined ? cwd : pathFrom(home, entry.from), value);
    return {home, elsewhere: {folder, paths: entry.store.length > 0 ? entry.store : agent.resume.store}};
  }
  return {home, elsewhere: undefined};
}
