/** How a conversation's turns come onto a canvas: each once, wired to the turn before it, and never over an edit. */
import {Failure} from '../../base/failure.js';
import {withoutEscapes} from '../../base/printable.js';
import {withoutCarried} from '../../transcripts/anchor.js';
import type {KeyedTurn, Reading} from '../../transcripts/following.js';
import {
  addNode,
  type Canvas,
  type CanvasNode,
  type Content,
  type Ledger,
  mainTail,
  MAX_NODES,
  nodesOf,
} from './canvas.js';

export type Subscription = Pick<
  Ledger,
  'conversation' | 'agent' | 'title' | 'cwd' | 'home' | 'folder' | 'subthread'
>;

export const ledgerOf = ({ledgers}: Pick<Canvas, 'ledgers'>, conversation: string): Ledger | undefined =>
  ledgers.find(ledger => ledger.conversation === conversation);

/** If the canvas has the conversation already, it is subscribed again, and its nodes come back if all were deleted. */
export function subscribe(
  canvas: Canvas,
  subscription: Subscription,
  placing: Pick<Ledger, 'mount' | 'aside' | 'anchor'> = {},
): Ledger {
  const known = ledgerOf(canvas, subscription.conversation);
  const ledger = known ?? {
    ...subscription,
    ...placing,
    subscribed: true,
    missing: false,
    updatedAt: 0,
    seenAt: 0,
  };
  if (!known) canvas.ledgers.push(ledger);
  canvas.main ??= ledger.conversation;
  const own = nodesOf(canvas, ledger.conversation);
  if (own.every(({deleted}) => deleted))
    for (const node of own) canvas.nodes.set(node.id, {...node, deleted: false});
  const {home, folder} = subscription;
  return Object.assign(ledger, {home, folder, subscribed: true});
}

/** Wires a conversation to the tail of the main line, which then ends in that conversation. */
export function appendToMainLine(canvas: Canvas, subscription: Subscription): void {
  if (ledgerOf(canvas, subscription.conversation))
    throw new Failure(`conversation ${subscription.conversation} is on that canvas already`);
  canvas.main = subscribe(canvas, subscription, {mount: mainTail(canvas)}).conversation;
}

/** Conversations that were given the same anchor are alternatives, so they leave from the same node. */
export function attachAtAnchor(canvas: Canvas, subscription: Subscription, token: string): void {
  const anchor = canvas.anchors.find(anchor => anchor.token === token);
  if (!anchor || ledgerOf(canvas, subscription.conversation)) return;
  const aside = anchor.kind === 'experiment';
  anchor.mount ??= (aside ? undefined : mainTail(canvas)) ?? anchor.node;
  subscribe(canvas, subscription, {mount: anchor.mount, aside, anchor: token});
  if (!aside) canvas.main = subscription.conversation;
}

function contentOf(turn: KeyedTurn, tokens: readonly string[]): Content {
  const {prompt, answer, conclusion, tools, subthreads, files, written, interrupted} = turn;
  // A subagent that ran in the background reports after its call has returned.
  const reports = subthreads.flatMap(({id, report}) =>
    report === null || tools.some(({result}) => result === report)
      ? []
      : {id: `report ${id}`, name: 'Subagent', input: id, result: report, error: false},
  );
  return {
    prompt: tokens.reduce((text, token) => withoutCarried(text, token), prompt),
    answer,
    attachments: [
      ...tools.map(({id, name, input, result, error}, at) => ({
        id: id || `${at}`,
        name,
        input,
        result: result && withoutEscapes(result),
        error,
      })),
      ...reports,
    ],
    read: files.filter(path => !written.includes(path)),
    written,
    unfinished: interrupted || conclusion === '',
  };
}

/** A source that was cut short must not take away what the canvas has of it. */
const extendsContent = (now: Content, before: Content): boolean =>
  now.answer.length >= before.answer.length &&
  now.attachments.length >= before.attachments.length &&
  Object.entries(now).some(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof Content]),
  );

/** Returns false if the canvas had no room for all the turns. */
function importReading(
  canvas: Canvas,
  ledger: Ledger,
  {turns, cwd, title, updatedAt, bookmark}: Reading,
): boolean {
  const {conversation, agent, aside = false} = ledger;
  const known = new Map(nodesOf(canvas, conversation).map(node => [node.origin?.key, node]));
  // The key of a turn with no id holds its number, which a later Reprise may count otherwise. Its time then finds it.
  const keys = new Set(turns.map(({key}) => key));
  const unclaimed = [...known.values()].filter(
    ({origin}) => origin?.turnId === null && !keys.has(origin.key),
  );
  const claim = ({id, time}: KeyedTurn): CanvasNode | undefined => {
    const at = id === null && time !== null ? unclaimed.findIndex(node => node.time === time) : -1;
    return at < 0 ? undefined : unclaimed.splice(at, 1)[0];
  };
  const tokens = [ledger.anchor ?? [], canvas.anchors.map(({token}) => token)].flat();
  Object.assign(ledger, {
    cwd: ledger.cwd || (cwd ?? ''),
    title: title ?? ledger.title,
    missing: false,
    updatedAt,
  });
  // A reading from a bookmark starts with a known turn, so the mount is used only for a conversation's first turn.
  let after = ledger.mount;
  for (const turn of turns) {
    const {key, number, id: turnId, time} = turn;
    const content = contentOf(turn, tokens);
    let node = known.get(key) ?? claim(turn);
    if (node && extendsContent(content, node)) canvas.nodes.set(node.id, {...node, ...content});
    if (!node && canvas.nodes.size >= MAX_NODES) return false;
    node ??= addNode(canvas, {
      kind: 'turn',
      agent,
      cwd: ledger.cwd,
      time,
      aside,
      ...content,
      parents: after === undefined ? [] : [after],
      origin: {conversation, key, number, turnId, after},
    });
    known.set(key, node);
    ledger.tail = after = node.id;
  }
  ledger.bookmark = bookmark;
  return true;
}

/** An undefined reading means that the source is missing. Returns false if the canvas had no room for all the turns. */
export function importReadings(canvas: Canvas, readings: ReadonlyMap<Ledger, Reading | undefined>): boolean {
  const count = canvas.nodes.size;
  let fits = true;
  for (const [ledger, reading] of readings) {
    if (!ledger.subscribed) continue;
    if (reading) fits = importReading(canvas, ledger, reading) && fits;
    else ledger.missing = true;
  }
  // Conversations that come together run side by side, in the order that their turns were taken.
  const added = [...canvas.nodes.values()].slice(count);
  if (readings.size > 1 && added.every(({time}) => time)) {
    for (const node of added.sort((a, b) => Date.parse(a.time ?? '') - Date.parse(b.time ?? ''))) {
      canvas.nodes.delete(node.id);
      canvas.nodes.set(node.id, node);
    }
  }
  return fits;
}
