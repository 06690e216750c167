/**
 * What a pane's agent was asked, what it is at, and how it answered. Its hooks tell that at once, and its transcript a
 * little later and also after a revival. These are the user's words and the model's, so they are kept only in memory.
 */
import {setTimeout as delay} from 'node:timers/promises';
import {
  activityOf,
  callInDialog,
  type CallSummary,
  questionAbout,
  squeezed,
} from '../../agents/call-wording.js';
import type {HookedCall, HookFacts} from '../../agents/hook-input.js';
import type {Ending, Recap} from '../../agents/recap.js';
import {excerpt} from '../../base/printable.js';
import {Serial} from '../../base/serial.js';
import {isMidTurn, type Status} from '../../base/status.js';
import type {Context} from '../../base/usage.js';
import {log} from '../../storage/log.js';
import type {Services} from '../services.js';
import {FollowedTranscript, type TranscriptHost} from './followed-transcript.js';

/** Agents write the end of a turn up to a third of a second after they have shown it. */
const CATCH_UP = {longestMs: 700, pollMs: 25, pollsToASearch: 5};
/** What was typed is taken for the prompt of a turn that starts this soon after. */
const TURN_START_MS = 5000;
const ECHO_LENGTH = 40;
const MAX_HOOKED_CALLS = 50;

interface Host extends TranscriptHost {
  readonly mux: Pick<Services, 'clock' | 'store'>;
  readonly screenText: string;
  emit(change: {type: 'recap'}): void;
}

/** What was learned other than from the transcript. */
export interface LiveRecap extends Omit<HookFacts, 'contextSize' | 'quotas'> {
  quotas?: Recap['quotas'];
  /** The last prompt, as far as keys can tell. */
  typed?: string;
  calls: Map<string | undefined, CallSummary>;
}

export class PaneRecap {
  #told: LiveRecap = {calls: new Map()};
  readonly #transcript: FollowedTranscript;
  #entered: {text: string; at: number} | undefined;
  /** An ending that is dated before this is an earlier turn's. */
  #turnSince = 0;
  #endedAt = 0;
  #retriesAtReset = false;
  #isShellTurn = false;
  #shown = '';
  /** The last question that was told from the open calls, while the agent has been blocked. */
  #asked: string | undefined;
  #caughtUp = Promise.resolve();
  readonly #looks = new Serial();

  constructor(private readonly pane: Host) {
    this.#transcript = new FollowedTranscript(pane, () => this.#conversationChanged());
  }

  get title(): string | undefined {
    return this.#transcript.recap?.title;
  }

  get prompt(): string | undefined {
    return this.#told.prompt ?? this.#transcript.recap?.prompt ?? this.#told.typed;
  }

  /** The prompt that the last hook reported is the agent's own, with which it goes on after a limit. */
  get isRetrying(): boolean {
    return this.#told.isRetry === true;
  }

  /** The agent has hit a usage limit, and says that it will go on by itself when that resets. */
  get retriesAtReset(): boolean {
    return this.#retriesAtReset;
  }

  /** The latest turn is a command that the user ran with `!`, which need not reach the model. */
  get isShellTurn(): boolean {
    return this.#isShellTurn;
  }

  /** How the transcript ends, which may be with an earlier turn than the latest. */
  get recordedEnding(): Ending | undefined {
    return this.#transcript.recap?.ending;
  }

  /** How the latest turn ended, once the transcript has that. */
  get ending(): Ending | undefined {
    const ending = this.recordedEnding;
    return ending && ending.at >= this.#turnSince ? ending : undefined;
  }

  get answer(): string | undefined {
    return this.#told.answer ?? (this.ending?.status === 'done' ? this.#transcript.recap?.answer : undefined);
  }

  get error(): string | undefined {
    return this.#told.error ?? this.ending?.message;
  }

  /** What a blocked agent asks, going by its open calls. */
  get question(): string | undefined {
    const {pane} = this;
    const {cwd} = pane.record;
    const call = callInDialog(this.#calls, {screen: () => pane.screenText, cwd});
    return call && questionAbout(call, cwd);
  }

  get activity(): string | undefined {
    const call = this.#calls.at(-1);
    return call && activityOf(call, this.pane.record.cwd);
  }

  /** What the program is blocked on, or why it failed, after the kind that its report gave. */
  get reason(): string | undefined {
    const {current, remark} = this.pane.status;
    if (current !== 'blocked' && current !== 'error') return undefined;
    const words = remark?.message ?? remark?.question ?? (current === 'blocked' ? this.question : this.error);
    return [remark?.kind, words].filter(Boolean).join(': ') || undefined;
  }

  get context(): Context | undefined {
    const {used, size} = this.#transcript.recap ?? {};
    const {agent, contextSize: told} = this.pane.record;
    return used === undefined
      ? undefined
      : {used, size: size ?? (told && told.agent === agent ? told.size : null)};
  }

  /** What the last turn left behind, if its hook has said. */
  get leaves(): HookFacts['leaves'] {
    return this.#told.leaves;
  }

  get quotas(): Recap['quotas'] {
    return this.#told.quotas ?? this.#transcript.recap?.quotas;
  }

  /** Resolves once the transcript has the end of the turn that has just ended, or has been given long enough. */
  get caughtUp(): Promise<void> {
    return this.#caughtUp;
  }

  handOver(): LiveRecap {
    return this.#told;
  }

  inherit(told: LiveRecap): void {
    this.#told = told;
  }

  tell({contextSize: size, quotas, isRetry, ...words}: HookFacts): void {
    const {record, mux} = this.pane;
    const told = Object.assign(this.#told, words);
    if (isRetry ?? words.prompt) told.isRetry = isRetry;
    // An idle agent repeats what it last heard, which must not pass for newer than another pane's news.
    if (quotas && JSON.stringify(quotas) !== JSON.stringify(told.quotas?.windows))
      told.quotas = {at: mux.clock.wall(), windows: quotas};
    const {agent, contextSize: known} = record;
    if (size && agent !== undefined && (known?.size !== size || known.agent !== agent))
      mux.store.update(record, {contextSize: {agent, size}});
    this.#announce();
  }

  callBegan({id, name, paths, command, question}: HookedCall): void {
    const {calls} = this.#told;
    if (calls.size < MAX_HOOKED_CALLS) calls.set(id, {name, paths, command, question});
    this.#announce();
  }

  callEnded({id}: HookedCall): void {
    this.#told.calls.delete(id);
    this.#announce();
  }

  /** The user has pressed Enter after this text. */
  entered(typed: string): void {
    const text = excerpt(typed);
    const isPrompt = text !== undefined && !text.startsWith('/') && this.pane.status.current !== 'blocked';
    if (isPrompt) this.#entered = {text, at: this.pane.mux.clock.wall()};
  }

  /** Call it before the status is set, so that whoever hears of the change finds nothing of the turn before. */
  statusChanging(from: Status, to: Status): void {
    const now = this.pane.mux.clock.wall();
    const told = this.#told;
    this.#asked = undefined;
    if (to === 'working' && !isMidTurn(from)) {
      const entered = this.#entered && now - this.#entered.at < TURN_START_MS ? this.#entered : undefined;
      this.#turnSince = Math.max(this.#endedAt, entered?.at ?? 0);
      this.#isShellTurn = entered?.text.startsWith('!') === true;
      Object.assign(told, {
        typed: entered?.text ?? told.typed,
        answer: undefined,
        error: undefined,
        leaves: undefined,
      });
    } else if (isMidTurn(from) && !isMidTurn(to)) {
      told.calls.clear();
      this.#endedAt = now;
    }
    if (to === 'done' || to === 'error' || (isMidTurn(from) && to === 'idle'))
      this.#caughtUp = this.catchUp({wantsError: to === 'error'});
  }

  /** Reads the transcript until it has the end of the turn. With `wantsError`, an answer is not yet that end. */
  async catchUp({wantsError = false} = {}): Promise<void> {
    await this.lookUntil(() => (wantsError ? this.ending?.status === 'error' : this.ending !== undefined));
    this.#endedAt = Math.max(this.#endedAt, (this.ending?.at ?? 0) + 1);
  }

  /** Gives up when another turn begins, or when the transcript has had long enough. */
  async lookUntil(isKnown: () => boolean): Promise<void> {
    const [deadline, turn] = [performance.now() + CATCH_UP.longestMs, this.#turnSince];
    for (let polls = 0; ; polls++) {
      await this.look({mayHaveMoved: polls % CATCH_UP.pollsToASearch === 0});
      if (
        isKnown() ||
        !this.#transcript.isFollowed ||
        turn !== this.#turnSince ||
        performance.now() > deadline
      )
        return;
      await delay(CATCH_UP.pollMs);
    }
  }

  /** Never rejects. */
  look({mayHaveMoved = false} = {}): Promise<void> {
    return this.#looks
      .run(async () => {
        await this.#transcript.read({mayHaveMoved});
        this.#takeEchoed();
        const {watch} = this.pane;
        // A dialog can hide what the agent has said of this, and that still holds.
        this.#retriesAtReset =
          this.ending?.limit !== undefined &&
          watch !== undefined &&
          (watch.run.driver.retriesAtReset?.(this.pane.screenText) ?? this.#retriesAtReset);
        this.#announce();
      })
      .catch(log);
  }

  /** Forgets the turn that was under way in an agent which has ended. What its transcript said stays on show. */
  agentEnded(): void {
    this.#told = {calls: new Map(), typed: this.prompt};
    [this.#turnSince, this.#retriesAtReset] = [0, false];
  }

  /** A hook names the very call that a transcript may show only inside a script. */
  get #calls(): CallSummary[] {
    const {calls} = this.#told;
    return [...(calls.size > 0 ? calls : (this.#transcript.recap?.calls ?? calls)).values()];
  }

  #conversationChanged(): void {
    // Some agents name their new conversation only with its first prompt, which must not be forgotten.
    if (isMidTurn(this.pane.status.current)) return;
    this.#told = {calls: new Map(), quotas: this.#told.quotas};
    this.#turnSince = 0;
  }

  /** For an agent that shows no turns, what was typed counts once it is on the screen, which a password never is. */
  #takeEchoed(): void {
    const {text} = this.#entered ?? {};
    if (text === undefined || this.pane.status.current !== 'unknown') return;
    if (!squeezed(this.pane.screenText).includes(squeezed(text).slice(0, ECHO_LENGTH))) return;
    [this.#told.typed, this.#entered] = [text, undefined];
  }

  /** An agent whose status has no words stays blocked from one question to the next. */
  #noticeNextQuestion(): void {
    const [{status}, before] = [this.pane, this.#asked];
    if (status.current !== 'blocked' || (status.remark?.message ?? status.remark?.question)) return;
    this.#asked = this.question ?? before;
    if (before !== undefined && before !== this.#asked) status.askedAgain();
  }

  #announce(): void {
    const {title, prompt, ending, answer, reason, activity, context, quotas} = this;
    const shown = JSON.stringify([
      title,
      prompt,
      ending,
      answer,
      reason,
      activity,
      context,
      quotas,
      this.#retriesAtReset,
    ]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#noticeNextQuestion();
    this.pane.emit({type: 'recap'});
  }
}
