/** The edits of a canvas that ask the user something first. */
import {counted} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {shortened} from '../../base/printable.js';
import type {NodeDetail} from '../../protocol/atlas/nodes.js';
import {editText} from '../outside-programs.js';
import {type Draft, TextArea} from '../ui/text-area.js';
import type {Graph, Wired} from './graph.js';
import {askText, askWhether, askWhich, type AtlasContext} from './view.js';

export const labelOf = ({id, prompt}: Wired): string => `${id}  ${shortened(prompt, 60)}`;

export class NodeEditing {
  constructor(
    private readonly atlas: AtlasContext,
    private readonly graph: Graph,
    private readonly canvas: string,
  ) {}

  async edit({id, kind, prompt, answer}: NodeDetail, wanted: 'prompt' | 'answer'): Promise<void> {
    const field = ({note: 'prompt', file: 'answer', turn: wanted} as const)[kind];
    await this.#write(`${id}: ${kind === 'turn' ? field : kind}`, {prompt, answer}[field], text =>
      this.atlas.call('canvas edit', {operands: [this.canvas, id, field, text]}),
    );
  }

  note(into: Wired | undefined): Promise<void> {
    return this.#write(into ? `A note for ${into.id}` : 'A note', '', text =>
      this.atlas.call('canvas note', {flags: {into: into?.id}, operands: [this.canvas, text]}),
    );
  }

  async file(into: Wired | undefined): Promise<void> {
    const path = await askText(this.atlas, 'File');
    if (path) await this.atlas.call('canvas file', {flags: {into: into?.id}, operands: [this.canvas, path]});
  }

  branch({id}: Wired): Promise<void> {
    return this.#write(`A branch at ${id}`, '', async text =>
      this.graph.choose((await this.atlas.call('canvas branch', {operands: [this.canvas, id, text]})).node),
    );
  }

  async cut({id, parents, references}: Wired): Promise<void> {
    const links = [
      ...parents.map(from => ({from, action: 'cut' as const})),
      ...references.map(from => ({from, action: 'unrefer' as const})),
    ];
    const items = links.flatMap(value => {
      const node = this.graph.node(value.from);
      return node ? {label: labelOf(node), detail: value.action === 'cut' ? 'wire' : 'reference', value} : [];
    });
    if (items.length === 0) throw new Failure(`Nothing is wired into ${id}`);
    const link = items.length > 1 ? await askWhich(this.atlas, `Cut from ${id}`, items) : items[0]?.value;
    if (link) await this.atlas.call(`canvas ${link.action}`, {operands: [this.canvas, link.from, id]});
  }

  async deleteChain({id, conversation}: Wired): Promise<void> {
    if (conversation === null) throw new Failure(`${id} belongs to the canvas alone; d deletes it`);
    const others = this.graph.nodes.filter(node => node.conversation === conversation && node.id !== id);
    if (
      await askWhether(
        this.atlas,
        `Delete this conversation's ${counted(others.length + 1, 'node')}, and stop following it?`,
      )
    )
      await this.atlas.call('canvas delete', {operands: [this.canvas, id, ...others.map(node => node.id)]});
  }

  /** What was typed is given up only when it is saved, or when the user says so. */
  async #write(title: string, initial: string, save: (text: string) => Promise<unknown>): Promise<void> {
    const {atlas} = this;
    for (let text = initial; ;) {
      const draft = await atlas.screen.open<Draft>(host => new TextArea({title, text}, host));
      text = draft?.text ?? text;
      try {
        if (draft?.action === 'editor') text = atlas.lendTerminal(() => editText(text));
        if (text === initial) return;
        if (draft?.action !== 'leave') return await save(text).then(() => undefined);
        if (await askWhether(atlas, 'Discard what you typed?')) return;
      } catch (error) {
        atlas.screen.notices.add(messageOf(error));
      }
    }
  }
}
