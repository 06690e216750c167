/** The agents that Reprise knows: the packaged agents.json, overlaid key by key with the user's. */
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import validRange from 'semver/ranges/valid.js';
import * as v from 'valibot';

import {fields, JsonFile, oneOf, readText} from '../settings/json-file.js';
import {packaged} from '../storage/paths.js';
import {hasAgentModule} from './built-modules.js';

const words = v.optional(v.array(v.string()), []);
const variables = v.optional(v.record(v.string(), v.string()), {});
const additions = fields({args: words, env: variables});

const paths = v.optional(
  v.pipe(
    v.union([v.string(), v.array(v.string())]),
    v.transform(given => [given].flat()),
  ),
  [],
);

const pattern = v.pipe(
  v.string(),
  v.rawTransform(({dataset, addIssue, NEVER}) => {
    try {
      return new RegExp(dataset.value, 'u');
    } catch {
      addIssue({message: 'expected a regular expression'});
      return NEVER;
    }
  }),
);

const resumeSchema = v.pipe(
  fields({
    strategy: oneOf(['assigned-id', 'reported-id', 'session-store', 'history-file', 'none']),
    start: words,
    args: words,
    id: v.optional(
      v.pipe(
        v.string(),
        v.regex(/^(\w[\w.:-]*)?\{(uuid|hex)\}[\w.:-]*$/, 'expected a name that holds {uuid} or {hex}'),
      ),
      '{uuid}',
    ),
    store: paths,
    fullId: v.optional(fields({key: v.string(), file: v.optional(v.string())})),
    printed: v.optional(pattern),
    inStatus: v.optional(v.boolean(), false),
    clears: words,
    fork: v.optional(v.string()),
  }),
  v.check(
    ({strategy, args}) => strategy === 'none' || args.length > 0,
    'this strategy needs "args" to resume with',
  ),
  v.check(
    ({strategy, start}) => strategy !== 'assigned-id' || start.length > 0,
    'assigned-id needs "start" to give the id with',
  ),
  // "The latest in this folder" may be another pane's.
  v.check(
    ({strategy, start, args}) =>
      strategy === 'none' ||
      [start, args].every(list => list.length === 0 || /\{(id|file)\}/.test(list.join())),
    '"start" and "args" must name the conversation, by {id} or {file}',
  ),
  v.check(
    ({strategy, store}) => strategy !== 'session-store' || store.length > 0,
    'session-store needs a "store" to search',
  ),
);

const storeChoice = {
  flag: v.optional(v.pipe(v.string(), v.startsWith('-', 'expected a flag, such as "--data-dir"'))),
  variable: v.optional(v.string()),
};

const homeSchema = fields({
  ...storeChoice,
  default: v.union(
    [v.string(), fields({darwin: v.string(), linux: v.string()})],
    'expected a path, or one for each of "darwin" and "linux"',
  ),
});

const elsewhereSchema = v.pipe(
  fields({
    ...storeChoice,
    setting: v.optional(
      fields({
        key: v.string(),
        files: v.array(v.string()),
        comments: v.optional(v.boolean(), false),
        expands: v.optional(v.boolean(), false),
      }),
    ),
    platform: v.optional(oneOf(['darwin', 'linux'])),
    from: v.optional(v.string()),
    store: paths,
  }),
  v.check(
    ({flag, variable, setting}) => ((flag ?? variable) === undefined) !== (setting === undefined),
    'expected a "flag", a "variable" or both, or else a "setting"',
  ),
);

/** The keys that may differ from one version of an agent to another. */
const byVersion = {
  args: v.optional(v.array(v.string())),
  hooks: v.optional(
    fields({
      ...additions.entries,
      turns: v.optional(v.boolean(), false),
      calls: v.optional(v.boolean(), false),
    }),
  ),
  reportsStatus: v.optional(v.boolean()),
  resume: v.optional(resumeSchema),
};

const versionSchema = fields({
  range: v.optional(
    v.pipe(
      v.string(),
      v.check(range => validRange(range) !== null, 'expected a range of versions, such as ">=1.2.0"'),
    ),
  ),
  flag: v.optional(v.string()),
  ...byVersion,
});

const agentSchema = fields({
  name: v.optional(v.string()),
  icon: v.optional(v.string(), '◆'),
  command: v.pipe(v.string(), v.nonEmpty('expected the name or path of a program')),
  ...byVersion,
  args: words,
  env: variables,
  driver: v.optional(
    v.pipe(
      v.string(),
      v.check(
        name => hasAgentModule(name, 'driver'),
        'expected the id of a packaged agent that has a driver',
      ),
    ),
  ),
  reportsStatus: v.optional(v.boolean(), false),
  idleMeansDone: v.optional(v.boolean(), false),
  ready: v.optional(pattern),
  dialogs: v.optional(fields({atStart: v.optional(pattern), inTurn: v.optional(pattern)}), {}),
  statusLine: v.optional(fields({args: words, unlessGiven: words, unlessSet: words})),
  enterDelayMs: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(5000)), 0),
  title: v.optional(
    fields({
      blocked: v.optional(pattern),
      working: v.optional(pattern),
      done: v.optional(pattern),
      idle: v.optional(pattern),
      hide: v.optional(pattern),
    }),
    {},
  ),
  home: v.optional(homeSchema),
  elsewhere: v.optional(v.array(elsewhereSchema), []),
  inline: v.optional(additions, {}),
  resume: v.optional(resumeSchema, {strategy: 'none'}),
  probe: v.optional(v.array(v.string()), ['--version']),
  versions: v.optional(v.array(versionSchema), []),
  options: v.optional(
    fields({
      switches: words,
      values: v.optional(v.array(v.string())),
      lists: words,
      choosing: words,
      once: words,
      folder: words,
      worktree: words,
      headless: words,
      policy: words,
      model: v.optional(
        v.pipe(v.string(), v.startsWith('-', 'expected a flag, such as "--model"')),
        '--model',
      ),
      operands: v.optional(oneOf(['prompt', 'lasting', 'folder']), 'prompt'),
    }),
    {},
  ),
  setup: v.optional(
    fields({
      variables: words,
      aspects: v.optional(v.record(v.string(), v.array(v.string())), {}),
      headless: words,
    }),
    {},
  ),
  link: v.optional(v.pipe(v.string(), v.regex(/^[a-z][\w+.-]*:.*\{id\}/, 'expected a link that holds {id}'))),
  integration: v.optional(fields({command: v.string(), path: v.string(), template: v.string()})),
  parentVariables: words,
  tested: words,
});

export const AGENT_KEYS = Object.keys(agentSchema.entries);

export type Agent = v.InferOutput<typeof agentSchema> & {id: string; name: string};
export type Agents = ReadonlyMap<string, Agent>;

const fileSchema = v.record(
  v.pipe(v.string(), v.regex(/^[a-z0-9][a-z0-9_-]*$/i, "an agent's id is letters, digits and dashes")),
  v.record(v.string(), v.unknown()),
);

export const userAgentsFile = (configDir: string): string => join(configDir, 'agents.json');

type Entry = Record<string, unknown>;

/** A key of the user's holds for every version. */
function overlay(below: Entry | undefined, entry: Entry): Entry {
  const without = (version: Entry): Entry =>
    Object.fromEntries(Object.entries(version).filter(([key]) => !(key in entry)));
  return {...below, versions: (below?.['versions'] as Entry[] | undefined)?.map(without), ...entry};
}

/** Whether an entry, which the schema has passed, says where the agent keeps its conversations. */
const namesStore = ({home, resume, versions}: Entry): boolean =>
  home !== undefined ||
  (resume as Entry | undefined)?.['store'] !== undefined ||
  ((versions ?? []) as Entry[]).some(namesStore);

/** The XDG variables are set for all programs alike, so they move an agent's usual store and not one that the user named. */
const withoutXdg = (agent: Agent): Agent => ({
  ...agent,
  elsewhere: agent.elsewhere.filter(({variable}) => !variable?.startsWith('XDG_')),
});

const withId = (id: string, agent: v.InferOutput<typeof agentSchema>): Agent => ({
  ...agent,
  id,
  name: agent.name ?? id,
});

let shipped: {declared: Record<string, Entry>; agents: Agents} | undefined;

function readShipped(): NonNullable<typeof shipped> {
  const declared = JSON.parse(readFileSync(packaged('agents.json'), 'utf8')) as Record<string, Entry>;
  const agents = new Map(
    Object.entries(declared).map(([id, entry]) => [id, withId(id, v.parse(agentSchema, entry))]),
  );
  return {declared, agents};
}

/** Without a config folder, the packaged agents alone. */
export function loadAgents(configDir?: string): Agents {
  shipped ??= readShipped();
  const agents = new Map(shipped.agents);
  if (configDir === undefined) return agents;
  const path = userAgentsFile(configDir);
  const file = new JsonFile(path, readText(path) ?? '');
  if (file.syntaxError) throw file.syntaxError;
  for (const [id, entry] of Object.entries(file.check(fileSchema, file.value ?? {}))) {
    // An agent that borrows a driver is that program or a relative, so the same things move its store.
    const below = shipped.agents.has(id)
      ? shipped.declared[id]
      : {elsewhere: shipped.declared[String(entry['driver'])]?.['elsewhere']};
    const agent = withId(id, file.check(agentSchema, overlay(below, entry), [id]));
    agents.set(id, namesStore(entry) && !('elsewhere' in entry) ? withoutXdg(agent) : agent);
  }
  return agents;
}
