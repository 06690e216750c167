/** The `canvas` command, and its actions that edit. */
import {existsSync} from 'node:fs';
import {counted} from '../../../base/amounts.js';
import {Cancelled, Failure} from '../../../base/failure.js';
import {withoutEscapes} from '../../../base/printable.js';
import {pathHere} from '../../../mux/caller-files.js';
import {
  checkedName,
  consent,
  type Handlers,
  resultsOf,
  stdinOf,
  wholeNumber,
} from '../../../mux/commands/call.js';
import {fileOf, folderOf, pathOf} from '../../../mux/commands/targets.js';
import {usageError} from '../../../protocol/parse-command.js';
import type {HistoryStep} from '../../../protocol/results/atlas.js';
import {liveNodes, nodeNamed, textOf} from '../canvas.js';
import {
  addWire,
  cutWire,
  deleteNodes,
  setReference,
  setText,
  switchAttachment,
  undoOrRedo,
} from '../edits.js';
import {isPicture} from '../links.js';
import {
  type AtlasCall,
  type AtlasServices,
  type CanvasCall,
  type CanvasRoute,
  editing,
  type OnCanvas,
  saveNewNode,
} from './call.js';
import {CARRYING} from './canvas-carrying.js';
import {READING} from './canvas-reading.js';

const MAX_TEXT_LENGTH = 2_000_000;

/** Gives the same text however an editor or a pipe ends its lines, and drops a log's colours. */
const tidy = (text: string): string => withoutEscapes(text).replace(/\r\n?/g, '\n').replace(/\n+$/, '');

/** The text comes from the operand, from stdin, or else from the user's editor. */
async function textFor(call: CanvasCall, given: string | undefined, initial = ''): Promise<string> {
  const {client, flags} = call;
  if (flags.stdin && given !== undefined) throw usageError('canvas', 'give TEXT or --stdin, not both');
  if (!flags.stdin && given === undefined && !client.caller.interactive)
    throw usageError('canvas', 'there is no terminal for an editor; give TEXT or --stdin');
  const text = given ?? (flags.stdin ? await stdinOf(call) : await client.request('edit', {text: initial}));
  if (text === null) throw new Cancelled();
  if (text.includes('\0')) throw new Failure('that is not UTF-8 text');
  if (text.length > MAX_TEXT_LENGTH) throw new Failure("a node's text is at most 2 million characters");
  return tidy(text);
}

async function ownText(call: CanvasCall, given: string | undefined): Promise<string> {
  const text = await textFor(call, given);
  if (text.trim() === '') throw new Failure('the text is empty, so nothing was added');
  return text;
}

/** A picture is not copied. Its node shows the file, which must therefore be on this machine. */
function pictureOf(call: CanvasCall, given: string): {path: string; text: string} {
  const here = pathHere(call.client, given);
  if (here === undefined)
    throw new Failure(
      `a picture must be on the host; copy it there, and name it as ${call.client.caller.remote?.host ?? ''}:PATH`,
    );
  const path = pathOf(call, here);
  if (!existsSync(path)) throw new Failure(`there is no file ${path}`);
  return {path, text: ''};
}

const folderBeside = (call: CanvasCall, id: string | undefined): string =>
  id === undefined ? folderOf(call) : nodeNamed(call.canvas, id).cwd;

const switching = (
  call: CanvasCall & {operands: readonly [string, string, string]},
  on: boolean,
): Promise<void> =>
  editing(call, () =>
    switchAttachment(call.canvas, call.operands[1], wholeNumber(call, call.operands[2]), on),
  );

const undoingOrRedoing = (call: CanvasCall, way: HistoryStep['way']): Promise<HistoryStep> =>
  editing(call, () => {
    const label = undoOrRedo(call.canvas, way);
    // A stored step names the target of a reference only in its label.
    return {way, label, node: label.match(/\bn\d+/g)?.at(-1) ?? null};
  });

const ACTIONS: Handlers<CanvasRoute, OnCanvas> = {
  ...READING,
  ...CARRYING,

  async 'canvas edit'(call) {
    const [, id, word, given] = call.operands;
    const field = word === 'prompt' ? 'prompt' : 'answer';
    const before = textOf(nodeNamed(call.canvas, id))[field];
    const text = await textFor(call, given, before);
    await editing(call, () => (text === tidy(before) ? undefined : setText(call.canvas, id, field, text)));
  },

  async 'canvas note'(call) {
    const {into} = call.flags;
    const cwd = folderBeside(call, into);
    return saveNewNode(call, {kind: 'note', cwd, prompt: await ownText(call, call.operands[1])}, {into});
  },

  async 'canvas file'(call) {
    const [[, given], {into}] = [call.operands, call.flags];
    const {path, text} = isPicture(given) ? pictureOf(call, given) : await fileOf(call, given);
    if (text.includes('\0')) throw new Failure(`${path} is not UTF-8 text`);
    const cwd = folderBeside(call, into);
    return saveNewNode(call, {kind: 'file', cwd, prompt: path, answer: tidy(text)}, {into});
  },

  async 'canvas branch'(call) {
    const [, after, given] = call.operands;
    const cwd = folderBeside(call, after);
    return saveNewNode(call, {kind: 'turn', cwd, prompt: await ownText(call, given)}, {after});
  },

  'canvas delete': call => editing(call, () => deleteNodes(call.canvas, call.operands.slice(1))),
  'canvas wire': call => editing(call, () => addWire(call.canvas, call.operands[1], call.operands[2])),
  'canvas cut': call => editing(call, () => cutWire(call.canvas, call.operands[1], call.operands[2])),
  'canvas refer': call =>
    editing(call, () => setReference(call.canvas, call.operands[2], call.operands[1], true)),
  'canvas unrefer': call =>
    editing(call, () => setReference(call.canvas, call.operands[2], call.operands[1], false)),
  'canvas include': call => switching(call, true),
  'canvas exclude': call => switching(call, false),
  'canvas undo': call => undoingOrRedoing(call, 'undo'),
  'canvas redo': call => undoingOrRedoing(call, 'redo'),
  'canvas rename': call =>
    editing(call, () => void (call.canvas.title = checkedName(call, call.operands[1]))),

  async 'canvas remove'(call) {
    const {canvas} = call;
    await consent(
      call,
      `Delete the canvas "${canvas.title}" and its ${counted(liveNodes(canvas).length, 'node')}? No conversation is touched.`,
    );
    await call.canvases.remove(call.open);
  },
};

/** Keeps the canvas that the first operand names in memory for as long as the action runs. */
const onCanvas = (action: (call: never) => unknown) =>
  async function* (call: AtlasCall): AsyncGenerator {
    const open = await call.canvases.acquire(call.client, call.operands[0] ?? '');
    try {
      yield* resultsOf(action(Object.freeze({...call, open, canvas: open.canvas}) as never));
    } finally {
      call.canvases.release(open);
    }
  };

export const CANVAS: Handlers<CanvasRoute | 'canvas list', AtlasServices> = {
  ...(Object.fromEntries(
    Object.entries(ACTIONS).map(([route, action]) => [route, onCanvas(action)]),
  ) as unknown as Handlers<CanvasRoute, AtlasServices>),

  'canvas list': async ({canvases, client}) =>
    (await canvases.heads(client)).map(({id, title, count, ledgers, usedAt}) => ({
      id,
      title,
      nodes: count,
      conversations: ledgers.map(({conversation}) => conversation),
      updated: new Date(usedAt).toISOString(),
    })),
};
