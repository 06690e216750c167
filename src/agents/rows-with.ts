import {createReadStream} from 'node:fs';
import {createInterface} from 'node:readline';
import {parseRecord} from './file-ends.js';
import {type AgentStore, transcriptOf} from './store.js';

/** The rows of a whole transcript whose text has a match. No other is parsed, so this can run on the event loop. */
export async function* rowsWith<Row>(
  id: string,
  store: AgentStore,
  pattern: RegExp,
): AsyncGenerator<Partial<Row>> {
  const path = await transcriptOf(store, id);
  if (path === undefined) return;
  for await (const line of createInterface(createReadStream(path)))
    if (pattern.test(line)) yield parseRecord(line) ?? {};
}
