/**
 * OpenCode records its agent, such as Plan, and its model only with a prompt, and never whether it approves by
 * itself. Its composer shows the agent and the approval, but names the model by a title that no flag takes.
 */
import {join} from 'node:path';
import {isFolder} from '../../platform/paths.js';
import type {Driver} from '../driver.js';
import {parseRecord} from '../file-ends.js';
import {providerKeysIn, variablesNamedIn} from '../named-variables.js';
import type {Aspects, DatedChange} from '../setup.js';
import type {AgentStore} from '../store.js';
import {runOpenCode} from './command.js';
import {isSameName, readComposer} from './composer.js';
import {databaseOf, isVersion2, query, sessionTable} from './database.js';

interface Choice {
  agent?: string;
  model?: {providerID?: string; modelID?: string; id?: string; variant?: string};
}

/** Version 2 records a switch, and then the agent and model of each answer. */
const LAST_STEPS = `select * from (select seq, time_created as time, data from session_message
  where session_id = ? and time_created > ? and type in ('agent-switched', 'model-switched', 'assistant')
  order by seq desc limit 3) order by seq`;
const LAST_PROMPT = `select time_created as time, data from message
  where session_id = ? and time_created > ? and json_extract(data, '$.role') = 'user' order by time_created desc limit 1`;

function valueOf(flag: string, options: readonly string[]): string | undefined {
  const at = options.indexOf(flag);
  return at >= 0
    ? options[at + 1]
    : options.find(word => word.startsWith(`${flag}=`))?.slice(flag.length + 1);
}

function without(flag: string, options: readonly string[]): string[] {
  const at = options.indexOf(flag);
  return at < 0 ? [...options] : options.toSpliced(at, 2);
}

/** Version 2 has the variant in the model's name. */
function modelAspects(
  store: AgentStore,
  {providerID, id, modelID = id, variant = 'default'}: Choice['model'] = {},
): Aspects {
  if (!providerID || !modelID) return {};
  const [name, isPlain] = [`${providerID}/${modelID}`, variant === 'default'];
  return isVersion2(store)
    ? {model: ['--model', isPlain ? name : `${name}#${variant}`]}
    : {model: ['--model', name], effort: isPlain ? [] : ['--variant', variant]};
}

function lastChoices(id: string, store: AgentStore, since: number): DatedChange[] {
  const sql = isVersion2(store) ? LAST_STEPS : LAST_PROMPT;
  return query<{time: number; data: string}>(databaseOf(store, id), sql, id, since).map(({time, data}) => {
    const {agent, model}: Choice = parseRecord(data) ?? {};
    return {time, set: {...(agent && {agent: ['--agent', agent]}), ...modelAspects(store, model)}};
  });
}

/** The row is updated for many reasons, so its time must not pass for that of the last change. */
function folderNow(id: string, store: AgentStore, since: number): DatedChange[] {
  const sql = `select directory from ${sessionTable(store)} where id = ? and time_updated > ?`;
  return query<{directory: string}>(databaseOf(store, id), sql, id, since)
    .filter(({directory}) => isFolder(directory))
    .map(({directory}) => ({cwd: directory, time: since}));
}

/** Version 2's screen has no flag for the agent or the model, and takes both from the conversation. */
async function putOnConversation(options: readonly string[], id: string, store: AgentStore): Promise<void> {
  const post = (path: string, body: object): Promise<void> =>
    runOpenCode(store, ['api', '--standalone', 'POST', path, '--data', JSON.stringify(body)]);
  const agent = valueOf('--agent', options);
  if (agent === undefined) return;
  const sql = 'select agent from session_v2 where id = ?';
  const [session] = query<{agent: string | null}>(databaseOf(store, id), sql, id);
  if (session)
    return isSameName(session.agent, agent) ? undefined : post(`/api/session/${id}/agent`, {agent});
  const [, providerID, modelID, variant] =
    /^(.+?)\/(.+?)(?:#(.+))?$/.exec(valueOf('--model', options) ?? '') ?? [];
  await post('/api/session', {id, agent, model: providerID && {providerID, id: modelID, variant}});
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen' | 'variables' | 'prepare'> = {
  setupSince: (id, store, {since}) =>
    Promise.resolve([...folderNow(id, store, since), ...lastChoices(id, store, since)]),

  setupOnScreen(screen, options, agent) {
    const known = valueOf('--agent', options);
    const shown = readComposer(screen, known);
    // Version 2 cannot take --auto back, and leaves the word out for lack of room.
    const mode = isVersion2({agent}) ? undefined : {mode: shown?.auto ? ['--auto'] : []};
    return shown && {set: {...mode, agent: ['--agent', shown.agent]}};
  },

  /** Only `run` takes `--variant`. With a screen, version 1 restores it from the last prompt. */
  async prepare(options, id, store) {
    if (!isVersion2(store)) return without('--variant', options);
    if (id !== undefined) await putOnConversation(options, id, store);
    return without('--variant', without('--model', without('--agent', options)));
  },

  async variables({cwd, env}) {
    const global = join(env['XDG_CONFIG_HOME'] ?? join(env['HOME'] ?? '', '.config'), 'opencode');
    const files = [global, cwd, join(cwd, '.opencode'), env['OPENCODE_CONFIG_DIR'] ?? []]
      .flat()
      .flatMap(folder => ['opencode.json', 'opencode.jsonc'].map(name => join(folder, name)));
    const named = await variablesNamedIn(
      [files, env['OPENCODE_CONFIG'] ?? []].flat(),
      /"(?:apiKey|baseURL|model)"\s*:\s*"[^"]*\{env:(\w+)\}/g,
    );
    return [...providerKeysIn(env), ...named];
  },
};
