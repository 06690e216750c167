/** What a review on the screen shows, and all that it asks of the server. */
import {posix} from 'node:path';
import {Failure} from '../../base/failure.js';
import type {Flags} from '../../protocol/command-table.js';
import type {ReviewFile, ReviewResult} from '../../protocol/results/review.js';
import {NEIGHBOURS} from '../../protocol/review/anchor.js';
import {type Hunk, hunkText} from '../../protocol/review/hunks.js';
import {editText} from '../outside-programs.js';
import type {ScreenContext} from '../screen-context.js';
import {Dialog} from '../ui/dialog.js';
import {Prompt} from '../ui/prompt.js';
import {type Draft, TextArea} from '../ui/text-area.js';
import type {CodeRow, Comment} from './rows.js';

export type ScopeFlags = Pick<Flags<'review'>, 'scope' | 'turn' | 'base' | 'since'>;

/** The lines of context that one key goes through. */
const CONTEXTS = ['3', '15', '100000'];

/** The lines from `first` to `last` of a hunk, with enough around them to find them again. */
const around = ({lines}: Hunk, first: number, last: number): string =>
  hunkText(lines.slice(Math.max(0, first - 4 * NEIGHBOURS), last + 1 + 4 * NEIGHBOURS));

/** What a comment starts as. With `isLong`, it is written in a box of several lines. */
interface Initial {
  text: string;
  isLong: boolean;
}

export class Session {
  /** The conversation's changes up to this time have been on the screen. */
  #seenUpTo: string | undefined;
  #context = CONTEXTS[0];
  /** The paths of the giants that the user has asked to see. */
  readonly #unfolded = new Set<string>();

  private constructor(
    private readonly context: ScreenContext,
    /** These name the pane that was first found, so that the review stays with it. */
    private readonly subject: Pick<Flags<'review'>, 'target' | 'directory'>,
    private scope: ScopeFlags,
    public result: ReviewResult,
  ) {
    this.#noteShown();
  }

  /** `opened` is called as soon as there is something to show. It resolves once the whole review is there. */
  static open(
    context: ScreenContext,
    {target, directory, scope, turn, base, since}: Flags<'review'>,
    opened: (session: Session) => void,
  ): Promise<void> {
    let session: Session | undefined;
    return context.stream('review', {flags: {target, directory, scope, turn, base, since}}, result => {
      const subject = result.pane === null ? {directory} : {target: result.pane};
      if (session) session.result = result;
      else
        opened((session = new Session(context, subject, {scope: result.scope, turn, base, since}, result)));
      context.screen.redraw();
    });
  }

  /** `begun` is called as soon as the start of the review is there. Without it, the one on the screen stays until all is. */
  async load(scope = this.scope, begun?: () => void): Promise<void> {
    const {context} = this;
    let latest = this.result;
    const loading = context.stream(
      'review',
      {flags: {...this.subject, ...scope, context: this.#context}},
      result => {
        latest = result;
        if (!begun) return;
        this.result = result;
        begun();
      },
    );
    context.hold(loading.catch(() => undefined));
    await loading;
    [this.result, this.scope] = [latest, {...scope, turn: latest.turn?.toString()}];
    this.#noteShown();
    for (const file of latest.files)
      if (file.folded && this.#unfolded.has(file.path)) await this.unfold(file);
  }

  widen(): Promise<void> {
    this.#context = CONTEXTS[(CONTEXTS.indexOf(this.#context ?? '') + 1) % CONTEXTS.length];
    return this.load();
  }

  async unfold(file: ReviewFile): Promise<void> {
    const {files} = await this.context.call('review show', {
      flags: this.#flags,
      operands: [this.#pathOf(file)],
    });
    this.#unfolded.add(file.path);
    const whole = files.find(({path}) => path === file.path) ?? file;
    this.result = {...this.result, files: this.result.files.map(each => (each === file ? whole : each))};
  }

  /** The rows are of one hunk. The comment is on their new lines, unless they have none or `side` is the old one. */
  async comment(
    rows: readonly CodeRow[],
    {side, isLong}: {side: 'left' | 'right'; isLong: boolean},
  ): Promise<void> {
    const [{file, hunk, isSplit} = {}] = rows;
    if (!file || !hunk) throw new Failure('Go to a line to comment on it');
    const isOld =
      rows.every(({right}) => right < 0) ||
      (isSplit && side === 'left' && rows.some(({left, right}) => left >= 0 && left !== right));
    const places = rows.map(({left, right}) => (isOld ? left : right)).filter(at => at >= 0);
    const ends = [places[0] ?? 0, places.at(-1) ?? 0] as const;
    const [first, last] = ends.map(at => hunk.lines[at]?.[isOld ? 'oldLine' : 'newLine']);
    const lines = first === last ? `${first ?? 1}` : `${first ?? 1}-${last ?? 1}`;
    const flags = {...this.subject, hunk: around(hunk, ...ends), removed: isOld || undefined};
    await this.#write(`comment on ${isOld ? 'old ' : ''}${lines}`, {text: '', isLong}, text =>
      this.context.call('review comment', {flags, operands: [`${this.#pathOf(file)}:${lines}`, text]}),
    );
  }

  reword({id, text: former}: Comment, isLong: boolean): Promise<void> {
    return this.#write('comment', {text: former, isLong}, text =>
      this.context.call('review reword', {flags: this.subject, operands: [String(id), text]}),
    );
  }

  async drop({id, text}: Comment): Promise<void> {
    const asked = {title: '', lines: text.split('\n'), question: 'Delete this comment?'};
    if (!(await this.context.screen.open<true>(host => new Dialog(asked, host)))) return;
    await this.context.call('review drop', {flags: this.subject, operands: [String(id)]});
    await this.#loadComments();
  }

  async send(): Promise<string> {
    return (await this.context.call('review send', {flags: this.subject})).said;
  }

  async revert(file: ReviewFile, hunk?: Hunk): Promise<string> {
    const flags = {...this.#flags, hunk: hunk && hunkText(hunk.lines)};
    const {said} = await this.context.call('review revert', {flags, operands: [this.#pathOf(file)]});
    await this.load();
    return said;
  }

  async undo(): Promise<string> {
    const {lines} = await this.context.call('restore', {flags: {...this.subject, undo: true}});
    await this.load();
    return lines.at(-1) ?? '';
  }

  /** `at` is a place in the hunk. */
  async edit(file: ReviewFile, hunk: Hunk | undefined, at: number): Promise<void> {
    const flags = {...this.subject, hunk: hunk && around(hunk, at, at)};
    await this.context.call('review edit', {
      flags,
      operands: [`${this.#pathOf(file)}:${hunk?.lines[at]?.newLine ?? 1}`],
    });
    await this.load();
  }

  async close(): Promise<void> {
    const time = this.#seenUpTo;
    // The pane may have closed meanwhile.
    if (time !== undefined)
      await this.context.call('review seen', {flags: this.subject, operands: [time]}).catch(() => undefined);
  }

  get #flags(): Flags<'review'> {
    return {...this.subject, ...this.scope, context: this.#context, turn: this.result.turn?.toString()};
  }

  #pathOf({path}: ReviewFile): string {
    return `${this.result.folder}/${path}`;
  }

  #noteShown(): void {
    const {scope, turn, turns, changedAt, seenAt} = this.result;
    const isAllOfIt = turns.every(each => each.number === turn || (each.changedAt ?? '') <= (seenAt ?? ''));
    if (scope === 'conversation' || scope === 'new' || (scope === 'turn' && isAllOfIt))
      this.#seenUpTo = changedAt ?? undefined;
  }

  async #loadComments(): Promise<void> {
    const comments = await this.context.call('review comments', {flags: this.subject});
    const {folder} = this.result;
    this.result = {
      ...this.result,
      comments: comments.map(each => ({...each, path: posix.relative(folder, each.file)})),
    };
  }

  async #ask(label: string, {text: initial, isLong}: Initial): Promise<string | undefined> {
    const {screen} = this.context;
    if (!isLong && !initial.includes('\n') && initial.length < 1000)
      return screen.open<string>(host => new Prompt({label: ` ${label} `, initial}, host));
    const draft = await screen.open<Draft>(host => new TextArea({title: label, text: initial}, host));
    if (draft?.action !== 'editor') return draft?.action === 'save' ? draft.text : undefined;
    return this.context.lendTerminal(() => editText(draft.text));
  }

  /** Text that the server refuses is offered again, so that it is not lost. */
  async #write(label: string, initial: Initial, save: (text: string) => Promise<unknown>): Promise<void> {
    for (
      let text = await this.#ask(label, initial);
      text?.trim();
      text = await this.#ask(label, {...initial, text})
    ) {
      try {
        await save(text);
        break;
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        this.context.screen.notices.add(error.message);
      }
    }
    await this.#loadComments();
  }
}
