/** Moves a conversation's record between machines. */
import {Cancelled, Failure} from '../../../base/failure.js';
import {pathHere} from '../../../mux/caller-files.js';
import type {Handlers} from '../../../mux/commands/call.js';
import {fileOf, folderOf, pathOf} from '../../../mux/commands/targets.js';
import {loadKey} from '../../../mux/key.js';
import {writeNew} from '../../../storage/durable-file.js';
import {annotate, annotationOf} from '../../conversations/annotations.js';
import {conversationNamed} from '../../conversations/commands/conversation-names.js';
import {paneWith} from '../../conversations/commands/reopening.js';
import {type ConversationRecord, parseRecord, recordOf} from '../../conversations/record.js';
import type {CheckpointCall, CheckpointServices} from './call.js';
import {listingOf} from './checkpoints.js';
import {refsOf} from './targets.js';

async function recordNamed(call: CheckpointCall, word: string): Promise<ConversationRecord> {
  const {mux, checkpoints, client} = call;
  const {store} = mux;
  const {env} = client.caller;
  await loadKey(mux, client);
  const found = await conversationNamed(call, word).catch((error: unknown) => {
    const imported = annotationOf(store, word)?.imported;
    if (!imported) throw error;
    return imported;
  });
  if ('format' in found) return found;
  const {id, agent, cwd, title, updated} = found.summary;
  const projects = await Promise.all(
    (await checkpoints.projects.all(env)).map(({root}) => checkpoints.current({root, env})),
  );
  const listed = projects
    .flatMap(project => refsOf({project, projects: [], pane: undefined, conversation: id}))
    .map(ref => listingOf(store, ref, {conversation: id}));
  const pane = paneWith(mux, found.summary);
  const goal = pane ? call.goals.of(pane) : (listed.at(-1)?.goal ?? annotationOf(store, id)?.imported?.goal);
  return recordOf({
    agent,
    title,
    updated,
    handle: {id, cwd: cwd || folderOf(call)},
    goal: goal ?? null,
    checkpoints: listed.map(({id, turn, when, time, name}) => ({id, turn, when, time, name})),
  });
}

export const TRANSFER: Handlers<'export' | 'import', CheckpointServices> = {
  async export(call) {
    const [word, given] = call.operands;
    const text = `${JSON.stringify(await recordNamed(call, word), undefined, 2)}\n`;
    const here = pathHere(call.client, given);
    const path = here === undefined ? await call.client.request('write-file', {text}) : pathOf(call, here);
    if (path === null) throw new Cancelled();
    if (here !== undefined) await writeNew(path, text);
    return {path};
  },

  async import(call) {
    const {mux, catalog, client} = call;
    const {store} = mux;
    const record = parseRecord(await fileOf(call, call.operands[0]));
    const {agent, handle, title} = record;
    mux.config.agent(agent);
    await loadKey(mux, client);
    if (!store.sealer)
      throw new Failure('a record is stored encrypted, so it cannot be imported with no key');
    const stored = await catalog.of(client, {...handle, agent, recorded: true}).catch(() => undefined);
    const known = annotationOf(store, handle.id);
    // One that does not open is under another key.
    if (known ? known.imported : Object.hasOwn(store.state.annotations ?? {}, handle.id))
      throw new Failure(
        `conversation ${handle.id} has a record here already, which an import does not overwrite`,
      );
    annotate(store, handle.id, {...known, imported: record});
    return {id: handle.id, title, isStored: stored !== undefined};
  },
};
