/** One canvas: its graph, the chosen node's panel, and the commands that the keys and the mouse stand for. */
import {counted} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {contains, type Point, type Rect} from '../../base/geometry.js';
import {LEFT_BUTTON, type Mouse} from '../../base/input.js';
import {linesOf} from '../../base/turn-text.js';
import type {Update} from '../../protocol/atlas/nodes.js';
import {historyStepText} from '../../protocol/results/atlas.js';
import {Dialog} from '../ui/dialog.js';
import type {Line, Sheet} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';
import {Detail} from './detail.js';
import {followingOf} from './following.js';
import {Graph, type Wired} from './graph.js';
import {CANVAS_KEYS} from './keys.js';
import {labelOf, NodeEditing} from './node-editing.js';
import {argumentsOf} from './tool-input.js';
import {type Action, actionsOf, askText, askWhich, type AtlasContext, splitBody, type View} from './view.js';

/** The hints of an opened node. */
const OPENED_HINTS = {
  Tab: 'choose',
  Space: 'in/out',
  Enter: 'open',
  e: 'prompt',
  E: 'answer',
  c: 'continue',
  v: 'context',
};

export class CanvasView implements View {
  readonly #actions = actionsOf(CANVAS_KEYS, {
    open: () => this.#open(),
    context: () => this.#showContext(),
    continue: () => this.#carry('continue'),
    experiment: () => this.#carry('experiment'),
    ask: () => this.#ask(),
    editPrompt: async () => this.#editing.edit(await this.#detail.read(this.#node.id), 'prompt'),
    editAnswer: async () => this.#editing.edit(await this.#detail.read(this.#node.id), 'answer'),
    delete: () => this.atlas.call('canvas delete', {operands: this.#nodeOperands}),
    deleteChain: () => this.#editing.deleteChain(this.#node),
    undo: () => this.#undoOrRedo('undo'),
    redo: () => this.#undoOrRedo('redo'),
    wire: () => this.#startLink('wire'),
    refer: () => this.#startLink('refer'),
    cut: () => this.#editing.cut(this.#node),
    note: () => this.#editing.note(this.#graph.chosen),
    file: () => this.#editing.file(this.#graph.chosen),
    branch: () => this.#editing.branch(this.#node),
    next: () => this.#step(1),
    previous: () => this.#step(-1),
    toggle: () => this.#toggle(),
    visit: () => this.atlas.call('canvas visit', {operands: this.#nodeOperands}),
    upstream: () => this.#graph.choose(this.#node.parents[0]),
    downstream: () =>
      this.#graph.choose(this.#graph.nodes.findLast(({parents}) => parents.includes(this.#node.id))?.id),
    find: async () =>
      this.#graph.choose(
        await askWhich(
          this.atlas,
          'Nodes',
          this.#graph.nodes.map(node => ({label: labelOf(node), keywords: node.closing, value: node.id})),
        ),
      ),
    rename: () =>
      askText(this.atlas, 'Title', this.#graph.outline?.title).then(title =>
        title ? this.atlas.call('canvas rename', {operands: [this.id, title]}) : undefined,
      ),
  });
  readonly #graph: Graph;
  readonly #detail: Detail;
  readonly #editing: NodeEditing;
  /** The panel has the keys. On a narrow screen it then has the graph's place too. */
  #opened = false;
  /** The node for which the panel's place and choice hold. */
  #detailed: string | undefined;
  /** A wire or a reference that waits for its other end. */
  #link: {action: 'wire' | 'refer'; from: string} | undefined;
  #dragged: string | undefined;
  #asking: AbortController | undefined;

  constructor(
    private readonly atlas: AtlasContext,
    readonly id: string,
  ) {
    this.#graph = new Graph(atlas);
    this.#detail = new Detail(atlas, id);
    this.#editing = new NodeEditing(atlas, this.#graph, id);
  }

  get actions(): Action[] {
    const hints: Record<string, string> | undefined = this.#link
      ? {Enter: 'into this node', '/': 'find'}
      : this.#opened
        ? OPENED_HINTS
        : undefined;
    if (!hints) return this.#actions;
    const hinted = Object.entries(hints).flatMap(([key, hint]) =>
      this.#actions.filter(({keys}) => keys[0] === key).map(action => ({...action, hint})),
    );
    return [
      ...hinted,
      ...this.#actions
        .filter(({keys: [key = '']}) => !(key in hints))
        .map(action => ({...action, hint: undefined})),
    ];
  }

  shown(hidden: AbortSignal): void {
    const {atlas} = this;

    let arrived = (): void => undefined;
    atlas.hold(new Promise<void>(resolve => (arrived = resolve)));
    const take = (update: Update): void => {
      if (!hidden.aborted) this.#graph.update(update);
      arrived();
      atlas.screen.redraw();
    };
    // It ends by itself only if the canvas is removed, or cannot be opened.
    atlas.attempt(() =>
      atlas.stream('canvas watch', {operands: [this.id]}, take, hidden).finally(() => {
        arrived();
        if (!hidden.aborted) atlas.show('browser');
      }),
    );
  }

  heading(theme: Theme): {left: Line; right: Line} {
    const {outline, briefs, context, chosen} = this.#graph;
    const included = new Set([...context, ...(chosen?.references.filter(id => briefs.has(id)) ?? [])]).size;
    const link =
      this.#link &&
      `${this.#link.action === 'wire' ? 'Wire' : 'Refer to'} ${this.#link.from} ${this.#link.action === 'wire' ? 'into' : 'from'} which node?`;
    const busy = link ?? (this.#asking && 'Asking… Esc cancels');
    return {
      left: [{text: outline?.title ?? '', style: theme.bold}],
      right: busy
        ? [{text: ` ${busy} `, style: theme.notice}]
        : [
            {
              text: outline
                ? `  ${included.toLocaleString('en')} of ${counted(briefs.size, 'node')} in context · `
                : '',
              style: theme.dim,
            },
            ...(outline ? [followingOf(outline, theme)] : []),
          ],
    };
  }

  draw(sheet: Sheet, body: Rect): undefined {
    const brief = this.#graph.briefs.get(this.#graph.chosen?.id ?? '');
    this.#detail.rect = {...body, rows: 0};
    this.#graph.hide();
    if (!brief) {
      const text = this.#graph.outline ? 'This canvas is empty. u undoes, and n adds a note.' : 'Opening…';
      sheet.line({x: 3, y: body.y + 1, cols: body.cols - 3}, [{text, style: sheet.theme.dim}]);
      return;
    }
    const {list, panel} = splitBody(sheet, body, this.#opened ? 0.36 : 0.52);
    if (panel ?? !this.#opened) this.#graph.draw(sheet, list, {focused: !this.#opened});
    if (panel ?? this.#opened) this.#panel.draw(sheet, panel ?? {...body, x: 1, cols: body.cols - 2}, brief);
  }

  move(by: number, unit: 'row' | 'page', at?: Point): void {
    if (at ? contains(this.#detail.rect, at) : this.#opened) this.#panel.scroll(at ? 3 * by : by, unit);
    else this.#graph.move(by, unit);
  }

  back(): void {
    if (this.#link) this.#link = undefined;
    else if (this.#asking) this.#asking.abort();
    else if (this.#opened) this.#opened = false;
    else this.atlas.show('browser');
  }

  /** A click chooses, a click on what is chosen opens it, and a drag from the lanes makes a wire. */
  mouse(event: Mouse): boolean {
    const [under, from] = [this.#graph.nodeAt(event), this.#dragged];
    const isClick = event.action === 'press' && event.button === LEFT_BUTTON;
    this.#dragged = isClick && under?.onLanes ? under.id : undefined;
    if (event.action !== 'press') {
      if (from !== undefined && under && under.id !== from)
        this.atlas.attempt(() => this.#finishLink({action: 'wire', from}, under.id));
    } else if (under) {
      const again = under.id === this.#graph.chosen?.id && !under.onLanes && !this.#opened;
      this.#graph.choose(under.id);
      this.#opened = false;
      if (isClick && (again || this.#link)) this.atlas.attempt(() => this.#open());
    } else if (isClick && this.#panel.choose(event)) {
      const onBox = this.#panel.stop?.kind === 'attachment' && event.x < this.#detail.rect.x + 4;
      this.atlas.attempt(() => (onBox ? this.#toggle() : this.#openStop()));
    } else return false;
    return event.button === LEFT_BUTTON;
  }

  get #node(): Wired {
    const {chosen} = this.#graph;
    if (!chosen) throw new Failure('This canvas has no nodes');
    return chosen;
  }

  get #panel(): Detail {
    if (this.#detailed !== this.#graph.chosen?.id) this.#detail.reset();
    this.#detailed = this.#graph.chosen?.id;
    return this.#detail;
  }

  get #nodeOperands(): [canvas: string, node: string] {
    return [this.id, this.#node.id];
  }

  async #open(): Promise<void> {
    if (this.#link) await this.#finishLink(this.#link, this.#node.id);
    else if (this.#opened) await this.#openStop();
    else this.#opened = this.#graph.chosen !== undefined;
  }

  async #openStop(): Promise<void> {
    const [{stop}, {id}] = [this.#panel, this.#node];
    if (stop?.kind === 'link')
      await this.atlas.call('canvas visit', {operands: [this.id, id, String(stop.number)]});
    const attachment =
      stop?.kind === 'attachment' && (await this.#detail.read(id)).attachments[stop.number - 1];
    if (attachment)
      await this.#read(
        attachment.name,
        `${argumentsOf(attachment.input)}\n\n${attachment.result ?? 'It has no result.'}`,
      );
  }

  async #read(title: string, text: string): Promise<void> {
    await this.atlas.screen.open<true>(host => new Dialog({title, lines: linesOf(text)}, host));
  }

  async #step(by: 1 | -1): Promise<void> {
    this.#opened = true;
    this.#panel.step(await this.#detail.read(this.#node.id), by);
  }

  async #toggle(): Promise<void> {
    const [{stop}, {id}] = [this.#panel, this.#node];
    const attachment =
      stop?.kind === 'attachment' && (await this.#detail.read(id)).attachments[stop.number - 1];
    if (!attachment) throw new Failure('Tab chooses an attachment, and Space then switches it');
    await this.atlas.call(attachment.on ? 'canvas exclude' : 'canvas include', {
      operands: [this.id, id, String(attachment.number)],
    });
  }

  async #undoOrRedo(way: 'undo' | 'redo'): Promise<void> {
    const step = await this.atlas.call(`canvas ${way}`, {operands: [this.id]});
    this.#graph.choose(step.node ?? undefined);
    this.atlas.screen.notices.add(historyStepText(step).trimEnd());
  }

  #startLink(action: 'wire' | 'refer'): void {
    [this.#link, this.#opened] = [{action, from: this.#node.id}, false];
  }

  async #finishLink({action, from}: {action: 'wire' | 'refer'; from: string}, to: string): Promise<void> {
    this.#link = undefined;
    await this.atlas.call(`canvas ${action}`, {operands: [this.id, from, to]});
    this.#graph.choose(to);
  }

  async #showContext(): Promise<void> {
    const {id} = this.#node;
    const {size, text} = await this.atlas.call('canvas compile', {operands: [this.id, id]});
    await this.#read(`The context of ${id}: ${size}`, text.trimEnd());
  }

  async #carry(action: 'continue' | 'experiment'): Promise<void> {
    const {pane} = await this.atlas.call(`canvas ${action}`, {operands: this.#nodeOperands});
    if (pane !== undefined) this.atlas.stepAside();
  }

  async #ask(): Promise<void> {
    if (this.#asking) throw new Failure('One question is still being answered');
    const {id} = this.#node;
    const question = await askText(this.atlas, `Ask at ${id}`);
    if (!question) return;
    const {signal} = (this.#asking = new AbortController());
    const arrived = ({node}: {node: string}): void => {
      if (this.#graph.chosen?.id === id) this.#graph.choose(node);
    };
    await this.atlas
      .stream('canvas ask', {operands: [this.id, id, question]}, arrived, signal)
      .finally(() => (this.#asking = undefined));
  }
}
