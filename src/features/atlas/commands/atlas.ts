/** The browser's cards, and what can be done with one. */
import {transcriptOf} from '../../../agents/store.js';
import {counted} from '../../../base/amounts.js';
import {Failure} from '../../../base/failure.js';
import {shortened} from '../../../base/printable.js';
import {titleFrom} from '../../../base/turn-text.js';
import {consent, type Handlers, showWorkspace} from '../../../mux/commands/call.js';
import {addressOf, folderOf} from '../../../mux/commands/targets.js';
import {openWorkspace} from '../../../mux/opening.js';
import {lastUsed} from '../../../mux/view/tab-views.js';
import {type Card, grouped, SORTS} from '../../../protocol/atlas/cards.js';
import {conversationNamed} from '../../conversations/commands/conversation-names.js';
import {openInPane} from '../../conversations/commands/resume.js';
import {type Found, readable} from '../../conversations/found.js';
import {matching} from '../../conversations/searching.js';
import type {SavedHead} from '../canvas-file.js';
import type {Canvas} from '../canvas.js';
import {discardEdits, editedNodes} from '../edits.js';
import {subscriptionOf} from '../follower.js';
import {ledgerOf, appendToMainLine, subscribe, type Subscription} from '../ledger.js';
import {briefOf} from '../views.js';
import type {AtlasCall, AtlasServices} from './call.js';

/** The canvas that was made for a conversation, or else the latest that has it. */
function mirrorOf(heads: readonly SavedHead[], id: string): SavedHead | undefined {
  const having = heads.filter(head => ledgerOf(head, id));
  return (
    having.findLast(({mirrors}) => mirrors === id) ??
    having.find(head => ledgerOf(head, id)?.subscribed) ??
    having[0]
  );
}

async function foundAs(call: AtlasCall, word: string, {evenUnreadable = false} = {}): Promise<Found> {
  const found =
    (await call.canvases.sources.named(call.client, word)) ??
    (await conversationNamed(call, word, {evenUnreadable}));
  return evenUnreadable ? found : readable(found);
}

/** Returns the canvas's id. */
function changeCanvas(
  {canvases, client}: AtlasCall,
  word: string,
  change: (canvas: Canvas) => void | Promise<void>,
): Promise<string> {
  return canvases.using(client, word, async open => {
    await change(open.canvas);
    open.canvas.usedAt = Date.now();
    await open.follower.catchUp();
    open.markSeen();
    await open.changed();
    return open.canvas.id;
  });
}

/** Uses the client's own screen, or else that of the pane that it runs in. Returns false if there is neither. */
async function showAtlas(call: AtlasCall, canvas?: string): Promise<boolean> {
  const {mux, client} = call;
  if (client.caller.screen && !client.viewer)
    showWorkspace(call, await openWorkspace(call, {...addressOf(call), cwd: folderOf(call)}));
  const viewer = client.viewer ?? lastUsed(mux.viewersOf(mux.pane(client.caller.pane)?.workspace));
  viewer?.client.send({type: 'atlas', canvas});
  return viewer !== undefined;
}

/** A conversation with no mirror may have been given a canvas's anchor since that canvas last caught up. */
async function findMirror({canvases, client}: AtlasCall, id: string): Promise<SavedHead | undefined> {
  const heads = await canvases.heads(client);
  const waiting = mirrorOf(heads, id) ? [] : heads.filter(({anchors}) => anchors.length > 0);
  for (const head of waiting) await canvases.using(client, head.id, ({follower}) => follower.catchUp());
  return mirrorOf(waiting.length > 0 ? await canvases.heads(client) : heads, id);
}

async function open(call: AtlasCall, word: string): Promise<string> {
  const {canvases, client} = call;

  const mirrored = (await canvases.heads(client))
    .flatMap(({ledgers}) => ledgers)
    .filter(({conversation}) => word !== '' && conversation.startsWith(word));
  // A canvas outlives its source.
  const [outlived] = new Set(mirrored.map(({conversation}) => conversation)).size === 1 ? mirrored : [];
  const found = await (outlived ? canvases.sources.named(client, word) : foundAs(call, word));
  const subscription = found?.summary.unreadable === null ? subscriptionOf(found) : outlived;
  if (!subscription) throw new Failure(`there is no conversation ${word}`);
  const {conversation, title} = subscription;
  const id =
    (await findMirror(call, conversation))?.id ?? (await canvases.create(client, title, conversation));
  return changeCanvas(call, id, canvas => void subscribe(canvas, subscription));
}

async function cardsOf(call: AtlasCall<'atlas list'>, query: string): Promise<Card[]> {
  const {canvases, client, flags, cancelled} = call;
  const {sources} = canvases;
  const heads = await canvases.heads(client);
  const notice = (text: string): void => client.notice(text);
  const all = await sources.read(
    client,
    await sources.list(client.caller, {subthreads: flags.subthreads, notice}),
  );
  const shown = query === '' ? all : [];
  if (query !== '') {
    const verdicts = await sources.verdicts(client, query);
    for await (const found of matching([all], {query, verdicts, signal: cancelled, notice}))
      shown.push(found);
  }
  return shown.map(({summary, source}) => {
    const {id, agent, cwd, title, turns, updated, unreadable} = summary;
    const {bytes = null, parent = null, updatedAt} = source;
    const mirror = mirrorOf(heads, id);
    const changed = updatedAt > ((mirror && ledgerOf(mirror, id))?.seenAt ?? Infinity);
    const canvas = mirror?.id ?? null;
    return {id, agent, cwd, title, turns, bytes, updated, unreadable, parent, canvas, changed};
  });
}

type Browsing = 'list' | 'open' | 'merge' | 'mount' | 'remirror' | 'resume' | 'app';

export const ATLAS: Handlers<'atlas' | `atlas ${Browsing}`, AtlasServices> = {
  async atlas(call) {
    if (!(await showAtlas(call)))
      throw new Failure('Atlas needs a terminal; "reprise atlas list" prints its conversations');
  },

  async 'atlas list'(call) {
    const [query = ''] = call.operands;
    const {sort, hide, changed = false} = call.flags;
    const hidden = hide?.split(',').map(id => call.mux.config.agent(id.trim()).id) ?? [];
    const filter = {sort: SORTS.find(known => known === sort) ?? 'time', hidden, changedOnly: changed};
    return grouped(await cardsOf(call, query.trim()), filter).flatMap(([, cards]) => cards);
  },

  async 'atlas open'(call) {
    const id = await open(call, call.operands[0]);
    await showAtlas(call, id);
    return {canvas: id};
  },

  async 'atlas merge'(call) {
    const all: Subscription[] = [];
    for (const word of call.operands) all.push(subscriptionOf(await foundAs(call, word)));
    const target =
      call.flags.into ??
      (await call.canvases.create(call.client, titleFrom(all.map(({title}) => title).join(' + '))));
    const id = await changeCanvas(call, target, canvas => {
      for (const subscription of all) subscribe(canvas, subscription);
    });
    return {canvas: id};
  },

  async 'atlas mount'(call) {
    const [word, target] = call.operands;
    const subscription = subscriptionOf(await foundAs(call, word));
    // Catching up first puts the tail at the latest turn of the canvas's source.
    await changeCanvas(call, target, () => undefined);
    return {canvas: await changeCanvas(call, target, canvas => appendToMainLine(canvas, subscription))};
  },

  async 'atlas remirror'(call) {
    const subscription = subscriptionOf(await foundAs(call, call.operands[0]));
    const {conversation, title} = subscription;
    const mirror = mirrorOf(await call.canvases.heads(call.client), conversation);
    if (!mirror)
      throw new Failure(`conversation ${conversation} has no mirror; "reprise atlas open" makes one`);
    const id = await changeCanvas(call, mirror.id, async canvas => {
      const edited = editedNodes(canvas, conversation);
      const lines = edited.map(
        node => `${node.id}  ${node.deleted ? '(deleted) ' : ''}${shortened(briefOf(node).prompt, 60)}`,
      );
      await consent(
        call,
        `Mirror "${title}" afresh, and discard your changes to ${counted(edited.length, 'node')}?`,
        lines,
      );
      discardEdits(canvas, conversation);
      subscribe(canvas, subscription).bookmark = undefined;
    });
    return {canvas: id};
  },

  async 'atlas resume'(call) {
    const found = await foundAs(call, call.operands[0], {evenUnreadable: true});
    const {agentStore, source, summary, folder} = found;
    if (source.parent !== undefined)
      throw new Failure('a sub-thread cannot be resumed; open the conversation that started it');
    if (
      folder !== undefined &&
      !(agentStore.agent.home?.variable && (await transcriptOf(agentStore, source.id)))
    )
      throw new Failure(
        `${agentStore.agent.name} resumes only what is in its own store; mirror this one, and continue from a node`,
      );
    return openInPane(
      {...call, name: 'resume', flags: {}},
      {...found, summary: {...summary, home: folder ?? summary.home}},
    );
  },

  async 'atlas app'(call) {
    const {client} = call;
    const {agentStore, source} = await foundAs(call, call.operands[0], {evenUnreadable: true});
    const link = agentStore.agent.link?.replace('{id}', encodeURIComponent(source.id));
    // The app on a client's machine does not have this one's conversations.
    if (link !== undefined && !client.caller.remote)
      return client.request('visit', {target: link}).then(() => undefined);
    client.viewer?.copy(source.id);
    return {id: source.id, agentName: agentStore.agent.name};
  },
};
