/** The `canvas` command, and its actions that edit. */
import {existsSync} from 'node:fs';
import {counted} from '../../../base/amounts.js';
import {Cancelled, Failure} from '../../../base/failure.js';
import {localTime} from '../../../base/local-time.js';
import {withoutEscapes} from '../../../base/printable.js';
import {
  type Call,
  checkedName,
  consent,
  type Handlers,
  printListing,
  stdinOf,
  wholeNumber,
} from '../../../mux/commands/call.js';
import {folderOf, pathOf} from '../../../mux/commands/targets.js';
import type {CanvasCard} from '../../../protocol/atlas/cards.js';
import type {CANVAS_ACTIONS} from '../../../protocol/commands/atlas.js';
import {usageError} from '../../../protocol/parse-command.js';
import {readText} from '../../../settings/json-file.js';
import {liveNodes, nodeNamed, textOf} from '../canvas.js';
import {
  addOwnNode,
  addWire,
  cutWire,
  deleteNodes,
  retrace,
  setReference,
  setText,
  switchAttachment,
} from '../edits.js';
import {isPicture} from '../links.js';
import {type CanvasAction, type CanvasCall, saved} from './canvas-call.js';
import {CARRYING} from './canvas-carrying.js';
import {READING} from './canvas-reading.js';

const MAX_TEXT_LENGTH = 2_000_000;

/** However an editor or a pipe ends its lines, and without a log's colours. */
const tidy = (text: string): string => withoutEscapes(text).replace(/\r\n?/g, '\n').replace(/\n+$/, '');

/** From the operand, from stdin, or else from the user's editor. */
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

/** What the change returns is printed. */
const editing =
  (change: (call: CanvasCall, operands: string[]) => unknown): CanvasAction =>
  async (call, operands) => {
    const said = await change(call, operands);
    await saved(call);
    if (typeof said === 'string') await call.print(`${said}\n`);
  };

async function ownText(call: CanvasCall, given: string | undefined): Promise<string> {
  const text = await textFor(call, given);
  if (text.trim() === '') throw new Failure('the text is empty, so nothing was added');
  return text;
}

const folderBeside = (call: CanvasCall, id: string | undefined): string =>
  id === undefined ? folderOf(call) : nodeNamed(call.canvas, id).cwd;

const ACTIONS: Record<Exclude<keyof typeof CANVAS_ACTIONS, 'list'>, CanvasAction> = {
  ...READING,
  ...CARRYING,

  edit: editing(async (call, [id = '', word, given]) => {
    const field = word === 'prompt' ? 'prompt' : 'answer';
    const before = textOf(nodeNamed(call.canvas, id))[field];
    const text = await textFor(call, given, before);
    if (text !== tidy(before)) setText(call.canvas, id, field, text);
  }),

  note: editing(async (call, [given]) => {
    const {into} = call.flags;
    return addOwnNode(
      call.canvas,
      {kind: 'note', cwd: folderBeside(call, into), prompt: await ownText(call, given)},
      {into},
    ).id;
  }),

  file: editing((call, [given]) => {
    const [path, {into}] = [pathOf(call, given), call.flags];
    const text = isPicture(path) && existsSync(path) ? '' : readText(path);
    if (text === undefined) throw new Failure(`there is no file ${path}`);
    if (text.includes('\0')) throw new Failure(`${path} is not UTF-8 text`);
    return addOwnNode(
      call.canvas,
      {kind: 'file', cwd: folderBeside(call, into), prompt: path, answer: tidy(text)},
      {into},
    ).id;
  }),

  branch: editing(
    async (call, [after = '', given]) =>
      addOwnNode(
        call.canvas,
        {kind: 'turn', cwd: folderBeside(call, after), prompt: await ownText(call, given)},
        {after},
      ).id,
  ),

  delete: editing(({canvas}, ids) => deleteNodes(canvas, ids)),
  wire: editing(({canvas}, [from = '', to = '']) => addWire(canvas, from, to)),
  cut: editing(({canvas}, [from = '', to = '']) => cutWire(canvas, from, to)),
  refer: editing(({canvas}, [from = '', to = '']) => setReference(canvas, to, from, true)),
  unrefer: editing(({canvas}, [from = '', to = '']) => setReference(canvas, to, from, false)),
  include: editing((call, [id = '', number = '']) =>
    switchAttachment(call.canvas, id, wholeNumber(call, number), true),
  ),
  exclude: editing((call, [id = '', number = '']) =>
    switchAttachment(call.canvas, id, wholeNumber(call, number), false),
  ),
  undo: editing(({canvas}) => `Undone: ${retrace(canvas, 'undo').label}`),
  redo: editing(({canvas}) => `Redone: ${retrace(canvas, 'redo').label}`),
  rename: editing((call, [title = '']) => void (call.canvas.title = checkedName(call, title))),

  async remove(call) {
    const {canvas} = call;
    await consent(
      call,
      `Delete the canvas "${canvas.title}" and its ${counted(liveNodes(canvas).length, 'node')}? No conversation is touched.`,
    );
    await call.server.atlas.remove(call.open);
  },
};

async function list(call: Call<'canvas'>): Promise<void> {
  const cards = (await call.server.atlas.heads(call.client)).map(({id, title, count, ledgers, usedAt}) => ({
    id,
    title,
    nodes: count,
    conversations: ledgers.map(({conversation}) => conversation),
    updated: new Date(usedAt).toISOString(),
  }));
  await printListing<CanvasCard>(call, cards, {
    CANVAS: ({id}) => id,
    USED: ({updated}) => localTime(updated),
    NODES: ({nodes}) => nodes,
    TITLE: ({title}) => title,
  });
}

export const CANVAS: Handlers<'canvas'> = {
  canvas(call) {
    const [action, word = '', ...operands] = call.operands;
    return action === 'list'
      ? list(call)
      : call.server.atlas.using(call.client, word, open =>
          ACTIONS[action as keyof typeof ACTIONS]({...call, open, canvas: open.canvas}, operands),
        );
  },
};
