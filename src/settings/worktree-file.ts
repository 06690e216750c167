/** A project's `.reprise/worktree.json`, which says how to make a new worktree ready for work. */
import {join} from 'node:path';
import * as v from 'valibot';
import {fields, JsonFile, readText} from './json-file.js';

const schema = fields({
  $schema: v.optional(v.string()),
  setup: v.optional(v.pipe(v.string(), v.excludes('\0', 'text cannot hold a NUL character'))),
});

/** Returns undefined if the project has no setup command. `text` is the whole file. */
export function readSetupCommand(project: string): {path: string; text: string; command: string} | undefined {
  const path = join(project, '.reprise', 'worktree.json');
  const text = readText(path);
  if (text === undefined) return undefined;
  const file = new JsonFile(path, text);
  if (file.syntaxError) throw file.syntaxError;
  const command = file.check(schema, file.value ?? {}).setup?.trim();
  return command ? {path, text, command} : undefined;
}
