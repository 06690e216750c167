/** A conversation's record, as `export` writes it and `import` reads it. */
import {isAbsolute} from 'node:path';
import * as v from 'valibot';
import {isId} from '../../agents/store.js';
import {Failure} from '../../base/failure.js';
import {HOLDS} from '../../protocol/results/checkpoints.js';
import {CHECKS} from '../../protocol/results/steering.js';
import {fields, JsonFile, notList, oneOf} from '../../settings/json-file.js';

const FORMAT = 'reprise-conversation';
const VERSION = 1;

const count = v.pipe(v.number(), v.integer('expected a whole number'), v.minValue(0, 'expected at least 0'));
const time = v.pipe(
  v.string(),
  v.check(text => !Number.isNaN(Date.parse(text)), 'expected a time such as 2026-01-31T12:00:00Z'),
  v.transform(text => new Date(text).toISOString()),
);
const id = v.custom<string>(isId, 'expected an id: letters, digits and any of _ . : -');
const folder = v.pipe(v.string(), v.check(isAbsolute, 'expected an absolute path'));

const record = fields({
  format: v.literal(FORMAT),
  version: v.literal(VERSION),
  holds: v.optional(v.string()),
  agent: id,
  title: v.string(),
  updated: time,
  handle: fields({id, cwd: folder}),
  goal: v.nullable(
    fields({
      text: v.string(),
      criteria: v.nullable(v.string()),
      state: oneOf(['active', 'achieved', 'abandoned']),
      lastCheck: v.nullable(oneOf([...CHECKS, 'missing'])),
    }),
  ),
  checkpoints: v.array(
    fields({
      id: v.string(),
      turn: v.nullable(count),
      when: oneOf(['before', 'after']),
      time,
      name: v.nullable(v.string()),
    }),
  ),
});

export type ConversationRecord = v.InferOutput<typeof record>;

export const recordOf = (content: Omit<ConversationRecord, 'format' | 'version'>): ConversationRecord => ({
  format: FORMAT,
  version: VERSION,
  holds: HOLDS,
  ...content,
});

export function parseRecord({path, text}: {path: string; text: string}): ConversationRecord {
  const file = new JsonFile(path, text);
  if (file.syntaxError) throw file.syntaxError;
  const envelope = v.safeParse(
    notList(v.object({format: v.literal(FORMAT), version: v.number()})),
    file.value,
  );
  if (!envelope.success)
    throw new Failure(`${path} is not a conversation's record; "reprise export" writes one`);
  if (envelope.output.version > VERSION)
    throw new Failure(`${path} was written by a newer Reprise; upgrade to import it`);
  return file.check(record, file.value);
}
