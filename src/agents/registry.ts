/** The agents that Reprise knows: the packaged agents.json, overlaid key by key with the user's. */
import {join} from 'node:path';
import * as v from 'valibot';
import which from 'which';
import {fields, JsonFile, oneOf, readText} from '../settings/json-file.js';
import {expandHome, packaged} from '../storage/paths.js';

const words = v.optional(v.array(v.string()), []);
const variables = v.optional(v.record(v.string(), v.string()), {});

const resumeSchema = v.pipe(
  fields({
    strategy: oneOf(['assigned-id', 'reported-id', 'none']),
    start: words,
    args: words,
    store: v.optional(v.string()),
  }),
  v.check(
    ({strategy, args}) => strategy === 'none' || args.length > 0,
    'this strategy needs "args" to resume with',
  ),
  v.check(
    ({strategy, start}) => strategy !== 'assigned-id' || start.length > 0,
    'assigned-id needs "start" to give the id with',
  ),
);

const agentSchema = fields({
  name: v.optional(v.string()),
  icon: v.optional(v.string(), '◆'),
  command: v.pipe(v.string(), v.nonEmpty('expected the name or path of a program')),
  args: words,
  env: variables,
  driver: v.optional(v.pipe(v.string(), v.regex(/^[a-z0-9-]+$/, 'expected the id of a packaged agent'))),
  reportsStatus: v.optional(v.boolean(), false),
  home: v.optional(fields({variable: v.optional(v.string()), default: v.string()})),
  inline: v.optional(fields({args: words, env: variables}), {}),
  resume: v.optional(resumeSchema, {strategy: 'none'}),
  options: v.optional(
    fields({switches: words, lists: words, choosing: words, once: words, folder: words}),
    {},
  ),
  parentVariables: words,
});

export const AGENT_KEYS = Object.keys(agentSchema.entries);

export type Agent = v.InferOutput<typeof agentSchema> & {id: string; name: string};
export type Agents = ReadonlyMap<string, Agent>;

const fileSchema = v.record(
  v.pipe(v.string(), v.regex(/^[a-z0-9][a-z0-9_-]*$/i, "an agent's id is letters, digits and dashes")),
  v.record(v.string(), v.unknown()),
);

export const userAgentsFile = (configDir: string): string => join(configDir, 'agents.json');

/** Without a config folder, the packaged agents alone. */
export function loadAgents(configDir?: string): Agents {
  const declared = new Map<string, object>();
  const agents = new Map<string, Agent>();
  for (const path of [packaged('agents.json'), ...(configDir ? [userAgentsFile(configDir)] : [])]) {
    const file = new JsonFile(path, readText(path) ?? '');
    if (file.syntaxError) throw file.syntaxError;
    for (const [id, entry] of Object.entries(file.check(fileSchema, file.value ?? {}))) {
      declared.set(id, {...declared.get(id), ...entry});
      const agent = file.check(agentSchema, declared.get(id), [id]);
      agents.set(id, {...agent, id, name: agent.name ?? id});
    }
  }
  return agents;
}

/** The path of a program, looked up as a shell with this environment would in `cwd`. */
export function findProgram(command: string, env: Record<string, string>, cwd = '/'): string | undefined {
  const named = expandHome(command, env['HOME']);
  const path = named.includes('/') && !named.startsWith('/') ? join(cwd, named) : named;
  return which.sync(path, {path: env['PATH'] || '/usr/bin:/bin', nothrow: true}) ?? undefined;
}
