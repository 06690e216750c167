/** What the user does to a canvas. Each is one step of its history; what a source adds is no step, and is never undone. */
import {Failure} from '../../base/failure.js';
import {
  addNode,
  type Canvas,
  type CanvasNode,
  type Choices,
  nodeNamed,
  nodesOf,
  type Step,
  type Text,
  throughDeleted,
  UNTOUCHED,
  upstreamOf,
} from './canvas.js';

/** The history is saved whole with each step, so its size is bounded too. */
const HISTORY = {steps: 200, characters: 2_000_000};

/** Returns the step that takes it back. */
function apply(canvas: Canvas, {label, choices}: Step): Step {
  const inverse: Step['choices'] = [];
  for (const [id, wanted] of choices) {
    const node = canvas.nodes.get(id);
    if (!node) continue;
    inverse.push([id, Object.fromEntries(Object.keys(wanted).map(key => [key, node[key as keyof Choices]]))]);
    canvas.nodes.set(id, {...node, ...wanted});
  }
  for (const ledger of canvas.ledgers) {
    const own = nodesOf(canvas, ledger.conversation);
    if (own.length > 0 && own.every(({deleted}) => deleted)) ledger.subscribed = false;
  }
  return {label, choices: inverse.reverse()};
}

function take(canvas: Canvas, label: string, choices: Step['choices']): void {
  const steps = [...canvas.history.undo, apply(canvas, {label, choices})].slice(-HISTORY.steps);
  let size = 0;
  const tooOld = steps.findLastIndex(step => (size += JSON.stringify(step).length) > HISTORY.characters);
  canvas.history = {undo: steps.slice(Math.min(tooOld + 1, steps.length - 1)), redo: []};
}

/** Returns the label of the step. */
export function undoOrRedo(canvas: Canvas, way: 'undo' | 'redo'): string {
  const {history} = canvas;
  const step = history[way].at(-1);
  if (!step) throw new Failure(`there is nothing to ${way}`);
  const other = way === 'undo' ? 'redo' : 'undo';
  canvas.history = {
    ...history,
    [way]: history[way].slice(0, -1),
    [other]: [...history[other], apply(canvas, step)],
  };
  return step.label;
}

export function setText(canvas: Canvas, id: string, field: keyof Text, text: string): void {
  const node = nodeNamed(canvas, id);
  if ((node.edit[field] ?? node[field]) !== text)
    take(canvas, `edit ${id}`, [[id, {edit: {...node.edit, [field]: text}}]]);
}

export function deleteNodes(canvas: Canvas, ids: readonly string[]): void {
  take(
    canvas,
    `delete ${ids.length === 1 ? ids.join() : `${ids.length} nodes`}`,
    [...new Set(ids)].map(id => [nodeNamed(canvas, id).id, {deleted: true}]),
  );
}

/** Adds a node that mirrors no turn. It follows `after`, which may have been deleted meanwhile, or is wired `into` a node. */
export function addOwnNode(
  canvas: Canvas,
  fields: Parameters<typeof addNode>[1],
  {after, into}: {after?: string; into?: string},
): CanvasNode {
  const child = into === undefined ? undefined : nodeNamed(canvas, into);
  const {id} = addNode(canvas, {
    time: new Date().toISOString(),
    ...fields,
    deleted: true,
    aside: (after ?? into) !== undefined,
    parents: after === undefined ? [] : [after],
  });
  const wiring: Step['choices'] = child ? [[child.id, {parents: [...child.parents, id]}]] : [];
  take(canvas, `add ${id}`, [[id, {deleted: false}], ...wiring]);
  return nodeNamed(canvas, id);
}

export function addWire(canvas: Canvas, from: string, to: string): void {
  const [, {parents}] = [nodeNamed(canvas, from), nodeNamed(canvas, to)];
  if (upstreamOf(canvas, from).has(to)) throw new Failure(`a wire from ${from} to ${to} would form a cycle`);
  if (throughDeleted(canvas, parents).includes(from)) throw new Failure(`${from} is already wired to ${to}`);
  take(canvas, `wire ${from} to ${to}`, [[to, {parents: [...parents, from]}]]);
}

export function cutWire(canvas: Canvas, from: string, to: string): void {
  const parents = throughDeleted(canvas, nodeNamed(canvas, to).parents);
  if (!parents.includes(from)) throw new Failure(`there is no wire from ${from} to ${to}`);
  take(canvas, `cut ${from} from ${to}`, [[to, {parents: parents.filter(id => id !== from)}]]);
}

const withOrWithout = (list: readonly string[], item: string, wanted: boolean): string[] => [
  ...list.filter(other => other !== item),
  ...(wanted ? [item] : []),
];

export function setReference(canvas: Canvas, id: string, target: string, wanted: boolean): void {
  const {references} = nodeNamed(canvas, id);
  if (nodeNamed(canvas, target).id === id) throw new Failure('a node cannot refer to itself');
  if (references.includes(target) !== wanted)
    take(canvas, `${wanted ? 'add' : 'drop'} the reference of ${id} to ${target}`, [
      [id, {references: withOrWithout(references, target, wanted)}],
    ]);
}

/** Attachments count from 1. */
export function switchAttachment(canvas: Canvas, id: string, number: number, on: boolean): void {
  const {attachments, off} = nodeNamed(canvas, id);
  const attachment = attachments[number - 1];
  if (!attachment) throw new Failure(`${id} has no attachment ${number}; it has ${attachments.length}`);
  if (off.includes(attachment.id) === on)
    take(canvas, `switch attachment ${number} of ${id} ${on ? 'in' : 'out'}`, [
      [id, {off: withOrWithout(off, attachment.id, !on)}],
    ]);
}

const asImported = ({origin}: CanvasNode): Choices => ({
  ...UNTOUCHED,
  parents: origin?.after ? [origin.after] : [],
});

export const editedNodes = (canvas: Canvas, conversation: string): CanvasNode[] =>
  nodesOf(canvas, conversation).filter(node =>
    Object.entries(asImported(node)).some(
      ([key, value]) => JSON.stringify(node[key as keyof Choices]) !== JSON.stringify(value),
    ),
  );

/** Puts a conversation's nodes back as they came, except for a wire to its mount that would now form a cycle. */
export function discardEdits(canvas: Canvas, conversation: string): void {
  const edited = editedNodes(canvas, conversation);
  const isOwn = (id: string): boolean => canvas.nodes.get(id)?.origin?.conversation === conversation;
  const mayFollow = (id: string): boolean => isOwn(id) || ![...upstreamOf(canvas, id)].some(isOwn);
  const choices = edited.map((node): Step['choices'][number] => [
    node.id,
    {...asImported(node), parents: asImported(node).parents.filter(mayFollow)},
  ]);
  if (choices.length > 0) take(canvas, 're-mirror', choices);
}
