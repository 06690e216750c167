/** The pieces of which a host's messages are made. Each bound is far above what Reprise sends. */
import * as v from 'valibot';
import {printable, shortened} from '../../base/printable.js';
import {STATUSES} from '../../base/status.js';
import {LAST_TIME} from '../../base/usage.js';

type Schema = v.GenericSchema;

export const flag = v.boolean();
/** It may be long, and hold anything. Only code that draws users' files and conversations is given such text. */
export const text = v.string();
/** What is shown on one line, or given back in a command. */
export const line = v.pipe(v.string(), v.maxLength(16_384));
export const words = v.pipe(
  v.string(),
  v.transform(given => printable(given.slice(0, 16_384))),
);

/** What this machine keeps many of is cut to a length. */
export const cutTo = (most: number): v.GenericSchema<unknown, string> =>
  v.pipe(
    v.string(),
    v.transform(given => shortened(given, most)),
  );

export const upTo = (most: number): v.GenericSchema<unknown, number> =>
  v.pipe(v.number(), v.safeInteger(), v.minValue(0), v.maxValue(most));
export const count = upTo(Number.MAX_SAFE_INTEGER);
export const amount = v.pipe(v.number(), v.finite());
export const epochMs = upTo(LAST_TIME);
export const time = v.pipe(
  line,
  v.regex(/^\d{4}-[\dT:.Z+-]+$/),
  v.check(given => Date.parse(given) <= LAST_TIME),
);

/** It is given back as a word of a command, where it must not pass for an option. */
export const absolutePath = v.pipe(line, v.startsWith('/'));
export const paneId = v.pipe(v.string(), v.regex(/^%\d{1,9}$/));
export const status = v.picklist(STATUSES);

export const listOf = <Item extends Schema>(
  item: Item,
  most = 1_000_000,
): v.GenericSchema<unknown, v.InferOutput<Item>[]> =>
  v.pipe(
    v.custom<unknown[]>(value => Array.isArray(value) && value.length <= most),
    v.array(item),
  );

export {nullable as orNull, object, optional as orAbsent} from 'valibot';
