/** Where Atlas looks for conversations, and the agents' own commands that open it. */
import {Failure} from '../../base/failure.js';
import {clamp, type Rect} from '../../base/geometry.js';
import type {SourceListing} from '../../protocol/atlas/cards.js';
import {type Line, restyled, type Sheet} from '../ui/sheet.js';
import {pad} from '../ui/text.js';
import type {Theme} from '../ui/theme.js';
import {SOURCE_KEYS} from './keys.js';
import {type Action, actionsOf, agentOf, askText, runAndTell, type AtlasContext, type View} from './view.js';

type SourceAction = 'add' | 'remove' | 'enable' | 'disable' | 'install' | 'uninstall';

const NAME_COLS = 20;
const NO_COMMAND = 'A folder has no command; choose an agent for that';

export class SourcesView implements View {
  readonly actions: Action[] = actionsOf(SOURCE_KEYS, {
    toggle: () => this.#toggle(),
    add: () => this.#add(),
    install: () => this.#runOn('agent', 'install', NO_COMMAND),
    uninstall: () => this.#runOn('agent', 'uninstall', NO_COMMAND),
    remove: () =>
      this.#runOn('folder', 'remove', 'Only a folder that you added can be taken off; Space switches it off'),
  });
  #at = 0;

  constructor(private readonly atlas: AtlasContext) {}

  shown(): void {
    this.atlas.attempt(() => this.#load());
  }

  heading(theme: Theme): {left: Line; right: Line} {
    return {left: [{text: 'Sources', style: theme.bold}], right: []};
  }

  draw(sheet: Sheet, body: Rect): undefined {
    const {theme} = sheet;
    const top = Math.max(0, this.#at - body.rows + 1);
    for (const [row, source] of this.atlas.sources.slice(top, top + body.rows).entries()) {
      const {id, kind, name, path, enabled, integration} = source;
      const place = {x: 1, y: body.y + row, cols: body.cols - 2};
      const choose = (): number => (this.#at = top + row);
      const isChosen = top + row === this.#at;
      const styled = (line: Line): Line => (isChosen ? restyled(line, theme.selected) : line);
      const [words, style] = {
        absent: ['absent', theme.dim],
        enabled: ['enabled', theme.added],
        outdated: ['needs an update', theme.removed],
      }[integration?.state ?? 'absent'];
      if (isChosen) sheet.fill({...place, rows: 1}, ' ', theme.selected);
      sheet.clickAreas.push({rect: {...place, rows: 1}, click: choose});
      sheet.line(
        place,
        styled([
          {text: enabled ? ' [x] ' : ' [ ] ', style: '', click: () => this.#toggle(choose())},
          kind === 'agent' ? agentOf(this.atlas, theme, id).icon : {text: '▸ ', style: theme.dim},
          {text: pad(kind === 'agent' ? name : 'Folder', NAME_COLS), style: enabled ? '' : theme.dim},
          {text: this.atlas.server.shortPath(path), style: theme.dim},
        ]),
        styled(integration ? [{text: ` ${integration.command} ${words ?? ''} `, style: style ?? ''}] : []),
      );
    }
  }

  move(by: number, unit: 'row' | 'page'): void {
    this.#at = clamp(this.#at + by * (unit === 'page' ? 10 : 1), 0, this.atlas.sources.length - 1);
  }

  back(): void {
    this.atlas.show('browser');
  }

  async #load(): Promise<void> {
    this.atlas.sources = await this.atlas.call('atlas sources');
    this.move(0, 'row');
  }

  async #run(action: SourceAction, operand = this.atlas.sources[this.#at]?.id ?? ''): Promise<void> {
    await runAndTell(this.atlas, `atlas ${action}`, {operands: [operand]});
    await this.#load();
  }

  #runOn(kind: SourceListing['kind'], action: SourceAction, otherwise: string): Promise<void> {
    if (this.atlas.sources[this.#at]?.kind !== kind) throw new Failure(otherwise);
    return this.#run(action);
  }

  #toggle(at = this.#at): Promise<void> {
    return this.#run(this.atlas.sources[at]?.enabled ? 'disable' : 'enable');
  }

  async #add(): Promise<void> {
    const folder = await askText(this.atlas, 'Folder');
    if (!folder) return;
    await this.#run('add', folder);
    this.move(Infinity, 'row');
  }
}
