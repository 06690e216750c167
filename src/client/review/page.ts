/** A review on the screen: it draws the parts, and turns keys and the mouse into moves of the view or requests of the session. */
import {Cancelled, Failure, messageOf} from '../../base/failure.js';
import {contains} from '../../base/geometry.js';
import {type Key, keyName, LEFT_BUTTON, type Mouse} from '../../base/input.js';
import {isMidTurn} from '../../base/status.js';
import type {Flags} from '../../protocol/command-table.js';
import {findCommand} from '../../protocol/parse-command.js';
import type {ReviewFile} from '../../protocol/results/review.js';
import type {ScreenContext} from '../screen-context.js';
import {depthOf} from '../ui/color-depth.js';
import {isCancelKey, type OverlayHost, type Page, wheelStep} from '../ui/overlay.js';
import {DOUBLE_CLICK_MS} from '../ui/pointer.js';
import type {Sheet} from '../ui/sheet.js';
import {chooseAction, chooseFile, chooseTurn} from './choosers.js';
import {DiffView} from './diff-view.js';
import {drawHeader, FileList, hintsFor, splitBody} from './frame.js';
import {actionFor, type ReviewAction} from './keys.js';
import {looksOf} from './looks.js';
import {hunksOf, type Row, rowsOf} from './rows.js';
import {askSearch, goToMatch} from './search.js';
import {type ScopeFlags, Session} from './session.js';
import {Syntax} from './syntax.js';

/** From this width on, each side has room for about 55 characters of code. */
const SPLIT_FROM_COLS = 124;
const WHEEL_ROWS = 3;

const isHunk = (row: Row): boolean =>
  row.kind === 'hunk' || (row.kind === 'file' && hunksOf(row.file).length === 0);
const isFile = ({kind}: Row): boolean => kind === 'file';

class ReviewPage implements Page {
  readonly #view = new DiffView();
  readonly #list = new FileList();
  readonly #syntax: Syntax;
  /** What the rows were made from. */
  #built: {result: unknown; isSplit: boolean} | undefined;
  /** The user's own choice, which beats the width. */
  #prefersSplit: boolean | undefined;
  #search: RegExp | undefined;
  #clickAreas: Sheet['clickAreas'] = [];
  #press: {row: number; at: number} | undefined;
  /** The pane has been at work since the review was read. */
  #mayBeOutdated = false;

  constructor(
    private readonly context: ScreenContext,
    private readonly session: Session,
    private readonly host: OverlayHost<never>,
  ) {
    this.#syntax = new Syntax(host.redraw);
    this.#build({staying: false});
    context.send({type: 'overview', isOpen: true, isPopup: false});
  }

  async beforeCommand(words: readonly string[]): Promise<boolean> {
    await this.#close();
    return words.length > 1 || findCommand(words).name !== 'review';
  }

  fill(sheet: Sheet): undefined {
    const {theme, size} = sheet;
    const [{screen}, {result}, view] = [this.context, this.session, this.#view];
    const {list, diff} = this.#layOut();
    this.#build({staying: true});
    drawHeader(sheet, result, scope => this.#attempt(() => this.#load({scope})));
    if (list)
      this.#list.draw(sheet, list, result, {current: view.row?.file, choose: file => this.#goTo(file)});
    const looks = looksOf(theme, {
      palette: screen.palette,
      depth: depthOf(screen.settings['colors.depth'], process.env),
    });
    const painter = {
      theme,
      looks,
      syntax: this.#syntax,
      cols: diff.cols,
      mostRows: Math.max(1, diff.rows - 2),
      search: this.#search,
    };
    view.draw(sheet, diff, painter, {isPointed: this.#press !== undefined});

    this.#mayBeOutdated ||= screen.panes.some(({id, status}) => id === result.pane && isMidTurn(status));
    const hints = hintsFor(view, result, {cols: size.cols, isSearching: this.#search !== undefined});
    const outdated = this.#mayBeOutdated ? [{text: ' agent at work · r reloads ', style: theme.notice}] : [];
    sheet.line({x: 0, y: size.rows - 1, cols: size.cols}, [{text: ` ${hints}`, style: theme.dim}], outdated);
    this.#clickAreas = sheet.clickAreas;
  }

  key(key: Key): void {
    const action = actionFor(keyName(key));
    // A key that was typed ahead may come before the frame that would have made the rows.
    this.#build({staying: true});
    this.#press = undefined;
    if (action) this.#attempt(() => this.#actions[action]());
    else if (!isCancelKey(key)) return;
    else if (this.#view.mark !== undefined || this.#search) this.#view.mark = this.#search = undefined;
    else void this.#close();
  }

  /** A drag picks a range, and a double click comments. */
  mouse(event: Mouse): void {
    const [view, step, press] = [this.#view, wheelStep(event), this.#press];
    if (step !== 0) {
      this.#press = undefined;
      if (contains(this.#list.rect, event) && this.#layOut().list) view.jump(step > 0 ? 1 : -1, isFile);
      else view.scroll(WHEEL_ROWS * step);
    } else if (event.action === 'release') {
      const {side} = view;
      if (press && view.pointAt(event) && view.at !== press.row) [view.mark, view.side] = [press.row, side];
    } else if (event.button === LEFT_BUTTON) {
      const area = this.#clickAreas.findLast(({rect}) => contains(rect, event));
      this.#press = !area && view.pointAt(event) ? {row: view.at, at: performance.now()} : undefined;
      area?.click();
      if (this.#press) view.mark = undefined;
      if (press && press.row === this.#press?.row && this.#press.at - press.at < DOUBLE_CLICK_MS)
        this.#attempt(this.#actions.comment);
    }
  }

  readonly #actions: Record<ReviewAction, () => unknown> = {
    down: () => this.#view.move(1),
    up: () => this.#view.move(-1),
    pageDown: () => this.#view.page(1),
    pageUp: () => this.#view.page(-1),
    halfDown: () => this.#view.page(0.5),
    halfUp: () => this.#view.page(-0.5),
    top: () => this.#view.move(-Infinity),
    bottom: () => this.#view.move(Infinity),
    nextHunk: () => this.#view.jump(1, isHunk),
    previousHunk: () => this.#view.jump(-1, isHunk),
    nextFile: () => this.#view.jump(1, isFile),
    previousFile: () => this.#view.jump(-1, isFile),
    files: async () =>
      this.#goTo(await chooseFile(this.context.screen, this.session.result, this.#view.row?.file)),
    search: async () => {
      const search = await askSearch(this.context.screen);
      if (search) goToMatch(this.#view, (this.#search = search), 1);
    },
    next: () => this.#findNext(1),
    previous: () => this.#findNext(-1),
    stepTurn: () => this.#stepTurn(-1, {wraps: true}),
    previousTurn: () => this.#stepTurn(-1),
    nextTurn: () => this.#stepTurn(1),
    turns: async () => {
      const turn = await chooseTurn(this.context.screen, this.session.result);
      if (turn) await this.#load({scope: 'turn', turn: String(turn.number)});
    },
    turn: () => this.#load({scope: 'turn'}),
    conversation: () => this.#load({scope: 'conversation'}),
    uncommitted: () => this.#load({scope: 'uncommitted'}),
    branch: () => this.#load({scope: 'branch'}),
    new: () => this.#load({scope: 'new'}),
    reload: () => this.#load(),
    layout: () => (this.#prefersSplit = !this.#built?.isSplit),
    side: () => (this.#view.side = this.#view.side === 'left' ? 'right' : 'left'),
    range: () => (this.#view.mark = this.#view.mark === undefined ? this.#view.at : undefined),
    comment: () => this.#comment({isLong: false}),
    longComment: () => this.#comment({isLong: true}),
    context: () => this.session.widen(),
    nextComment: () => this.#view.jump(1, ({kind}) => kind === 'comment', {wraps: true}),
    drop: () => {
      const {row} = this.#view;
      if (row?.kind !== 'comment') throw new Failure('Go to a comment to delete it; C goes to the next');
      return this.session.drop(row.comment);
    },
    send: async () => {
      const said = await this.session.send();
      await this.#close();
      this.context.screen.notices.add(said);
    },
    revertHunk: () => this.#revert({isWhole: false}),
    revertFile: () => this.#revert({isWhole: true}),
    undo: async () => this.context.screen.notices.add(await this.session.undo()),
    edit: () => {
      const {row} = this.#view;
      const hunk = row && 'hunk' in row ? row.hunk : row?.file && hunksOf(row.file)[0];
      const at =
        row?.kind === 'code'
          ? Math.max(row.left, row.right)
          : (hunk?.lines.findIndex(({sign}) => sign !== ' ') ?? 0);
      return row?.file && this.session.edit(row.file, hunk, at);
    },
    help: async () => {
      const action = await chooseAction(this.context.screen);
      return action && this.#actions[action]();
    },
    leave: () => this.#close(),
  };

  #layOut(): ReturnType<typeof splitBody> {
    const {cols, rows} = this.context.screen.size;
    return splitBody({x: 0, y: 2, cols, rows: Math.max(1, rows - 4)}, this.session.result.files.length);
  }

  #build(options: {staying: boolean}): void {
    const {result} = this.session;
    const isSplit = this.#prefersSplit ?? this.#layOut().diff.cols >= SPLIT_FROM_COLS;
    if (this.#built?.result === result && this.#built.isSplit === isSplit) return;
    this.#built = {result, isSplit};
    this.#view.show(rowsOf(result, isSplit), options);
  }

  async #load(scope?: ScopeFlags): Promise<void> {
    const begun = (): void => {
      this.#build({staying: false});
      this.host.redraw();
    };
    await this.session.load(scope, scope && begun);
    this.#mayBeOutdated = false;
  }

  /** From another scope, the first step is to the last turn. */
  #stepTurn(step: number, {wraps = false} = {}): Promise<void> {
    const {turns, turn} = this.session.result;
    const at = turns.findIndex(({number}) => number === turn);
    const next = at < 0 ? turns.at(-1) : (turns[at + step] ?? (wraps ? turns.at(-1) : undefined));
    if (!next && at >= 0) throw new Failure(`This is the ${step < 0 ? 'first' : 'last'} turn`);
    return this.#load({scope: 'turn', turn: next?.number.toString()});
  }

  #goTo(file: ReviewFile | undefined): void {
    this.#view.jump(1, row => isFile(row) && row.file === file, {wraps: true});
  }

  #findNext(step: 1 | -1): void {
    if (this.#search) goToMatch(this.#view, this.#search, step);
    else this.#view.jump(step, isHunk);
  }

  #comment({isLong}: {isLong: boolean}): Promise<void> {
    const [view, {session}] = [this.#view, this];
    if (view.row?.kind === 'file' && view.row.file.folded) return session.unfold(view.row.file);
    // A review opens on a heading. To refuse there would run the comment that is typed next as keys.
    view.enterHeading();
    const {row, picked, side} = view;
    return row?.kind === 'comment' && picked.length === 0
      ? session.reword(row.comment, isLong)
      : session.comment(picked, {side, isLong});
  }

  async #revert({isWhole}: {isWhole: boolean}): Promise<void> {
    const {row} = this.#view;
    const hunk = row && 'hunk' in row ? row.hunk : undefined;
    if (!row?.file || (!isWhole && !hunk))
      throw new Failure('Go to a hunk to take it back; X takes back a whole file');
    this.context.screen.notices.add(
      `${await this.session.revert(row.file, isWhole ? undefined : hunk)}; u undoes it`,
    );
  }

  /** A move is made at once, so that the frame after its key shows it. */
  #attempt(work: () => unknown): void {
    const {screen} = this.context;
    const tell = (error: unknown): void =>
      error instanceof Cancelled ? undefined : screen.notices.add(messageOf(error));
    try {
      const result = work();
      if (result instanceof Promise) void result.catch(tell).then(this.host.redraw);
    } catch (error) {
      tell(error);
    }
  }

  #close(): Promise<void> {
    this.#syntax.close();
    this.host.close();
    this.context.send({type: 'overview', isOpen: false, isPopup: false});
    // The agent may have come to a question meanwhile, which a key meant for the review must not answer.
    this.context.guardQuestion();
    return this.session.close();
  }
}

/** Resolves once all of it is on the screen. */
export const showReview = (context: ScreenContext, flags: Flags<'review'>): Promise<void> =>
  Session.open(
    context,
    flags,
    session => void context.screen.open<never>(host => new ReviewPage(context, session, host)),
  );
