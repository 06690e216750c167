/**
 * Prompts that wait for a pane's agent, sealed in its record. One leaves the record before it is sent, so a crash never
 * sends it twice. What a revival finds is held, since the work may have moved on, unless it has a time: that says that
 * the user wants it sent while they are away.
 */
import {LONGEST_WALL_WAIT_MS, sleep, Timer} from '../../base/clock.js';
import {isMidTurn, isResting, type Status} from '../../base/status.js';
import type {Pane} from '../../mux/pane/pane.js';
import {asJob, submitPrompt, takesPrompt} from '../../mux/prompting.js';
import type {Services} from '../../mux/services.js';
import type {HoldCause, Obstacle, Waiting} from '../../protocol/results/queue-waits.js';
import {log} from '../../storage/log.js';
import type {Limits} from '../limits/limits.js';
import {queueTag} from './tag.js';

const POLL_MS = 100;
/** For a wait that may last for hours. */
const SLOW_POLL_MS = 1000;

export type QueueServices = Pick<Services, 'store' | 'clock'> & {limits: Pick<Limits, 'holdsUpPrompts'>};

export interface Queued {
  text: string;
  /** When it is due, in milliseconds since 1970. */
  at: number | null;
}

/** Which prompts are held. With `failed` it is the untimed ones, and only because the last turn failed. */
export const HOLDS = ['none', 'failed', 'untimed', 'all'] as const;
export type Hold = (typeof HOLDS)[number];

export class PromptQueue {
  #prompts: readonly Queued[];
  #hold: Hold;
  #holdCause: HoldCause | null;
  /** The conversation that the prompts with a time were meant for. */
  #conversation: string | undefined;
  readonly #timer: Timer;
  #running = false;
  #isSending = false;
  #tag: string | undefined;
  /** The agent shows a dialog that belongs to no turn, such as its menu at a limit. */
  #isAtMenu = false;
  /** The agent was asleep when a prompt came due, and may have woken in another conversation. */
  #wasAsleep = false;

  constructor(
    private readonly pane: Pane,
    private readonly services: QueueServices,
  ) {
    const {queue, schedule} = pane.record;
    const texts = services.store.openStrings(`${pane.id} queue`, queue) ?? [];
    this.#prompts = texts.map((text, index) => ({text, at: schedule?.times[index] ?? null}));
    this.#hold = schedule?.isHeld ? 'all' : this.#hasUntimed ? 'untimed' : 'none';
    this.#holdCause = this.#hold === 'untimed' ? 'revival' : null;
    this.#conversation = schedule?.conversation;
    this.#timer = new Timer(services.clock);
    this.#changed();
  }

  get prompts(): readonly Queued[] {
    return this.#prompts;
  }

  set prompts(prompts: readonly Queued[]) {
    const {pane} = this;
    const {store} = this.services;
    const [hadUntimed, hadAny] = [this.#hasUntimed, this.#prompts.length > 0];
    this.#prompts = prompts;
    // A hold is on the prompts that were there, and ends with the last of them.
    if (this.#hold === 'all' ? hadAny && prompts.length === 0 : hadUntimed && !this.#hasUntimed)
      this.#hold = 'none';
    const texts = prompts.map(({text}) => text);
    store.update(pane.record, {queue: store.sealStrings(`${pane.id} queue`, texts)});
    this.#saveSchedule();
    this.#changed();
  }

  get hold(): Hold {
    return this.#hold;
  }

  get holdCause(): HoldCause | null {
    return this.#hold === 'none' ? null : this.#holdCause;
  }

  /** A prompt is due, or has just left. One that a draft or a limit holds up does not count. */
  get isAboutToSend(): boolean {
    return this.#running && (!this.#next || this.#isReady() || this.pane.status.current === 'starting');
  }

  isHeld({at}: Queued): boolean {
    return this.#hold === 'all' || (this.#hold !== 'none' && at === null);
  }

  waitOf(prompt: Queued): Waiting {
    if (this.isHeld(prompt)) return {waitsFor: 'release', heldBecause: this.#holdCause};
    const isEarly = (prompt.at ?? 0) > this.services.clock.wall();
    return {waitsFor: isEarly ? 'time' : this.#obstacle, heldBecause: null};
  }

  setHold(hold: Hold, cause: HoldCause | null = null): void {
    [this.#hold, this.#holdCause] = [hold, cause];
    this.#saveSchedule();
    this.#changed();
  }

  add(prompt: Queued): void {
    if (prompt.at !== null) {
      if (this.#hasTimed && this.#isElsewhere) this.setHold('all', 'conversation');
      this.#takeConversation();
    }
    this.prompts = [...this.#prompts, prompt];
    if (this.pane.status.current === 'exited') this.holdUntimed('exit');
  }

  release(): void {
    this.#takeConversation();
    this.setHold('none');
  }

  holdUntimed(cause: HoldCause): void {
    if (this.#hold === 'none' && this.#hasUntimed)
      this.setHold(cause === 'error' ? 'failed' : 'untimed', cause);
  }

  statusChanged(from: Status, to: Status): void {
    // After a launch that started nothing, as when a setup command fails, the work has not moved on.
    if (from === to || this.pane.launcher.failure !== undefined) return;
    // A turn that ends in idle was interrupted, and the agent may have put its prompt back in the composer.
    const hasStopped = !this.#isAtMenu && (to === 'error' || (to === 'idle' && isMidTurn(from)));
    this.#isAtMenu = to === 'blocked' && from !== 'working';
    if (this.#hold === 'failed' && from === 'working') this.setHold('untimed', 'error');
    else if (to === 'exited') this.holdUntimed('exit');
    else if (hasStopped) this.holdUntimed(to === 'error' ? 'error' : 'interrupt');
  }

  close(): void {
    this.#timer.clear();
  }

  get #hasUntimed(): boolean {
    return this.#prompts.some(({at}) => at === null);
  }

  get #hasTimed(): boolean {
    return this.#prompts.some(({at}) => at !== null);
  }

  /** The pane has left the conversation that the prompts with a time were meant for. */
  get #isElsewhere(): boolean {
    return this.#conversation !== undefined && this.#conversation !== this.pane.record.handle?.id;
  }

  get #next(): Queued | undefined {
    const now = this.services.clock.wall();
    return this.#prompts.find(prompt => !this.isHeld(prompt) && (prompt.at ?? 0) <= now);
  }

  /** Of several, this is the one that has to pass first. */
  get #obstacle(): Obstacle | null {
    const {pane} = this;
    const {current, stale} = pane.status;
    if (current === 'blocked') return 'answer';
    if (this.services.limits.holdsUpPrompts(pane)) return 'limit';
    // The text of a prompt that is on its way is in the composer, and is no draft.
    if (current === 'working' || stale || this.#isSending) return 'turn';
    if (!pane.watch || !isResting(current)) return 'start';
    return pane.input.composer.mayHoldText ? 'draft' : null;
  }

  /** A conversation that has had no turn comes back from a crash under another id. */
  #takeConversation(): void {
    const {handle} = this.pane.record;
    this.#conversation = handle?.recorded ? handle.id : undefined;
  }

  #saveSchedule(): void {
    const times = this.#prompts.map(({at}) => at);
    const schedule = {times, conversation: this.#conversation, isHeld: this.#hold === 'all'};
    this.services.store.update(this.pane.record, {
      schedule: this.#hasTimed ? schedule : undefined,
    });
  }

  #changed(): void {
    this.#showTag();
    this.#wake();
  }

  #showTag(): void {
    const waiting = this.#prompts.map(prompt => ({at: prompt.at, ...this.waitOf(prompt)}));
    const tag = queueTag(waiting, this.services.clock.wall());
    // This runs at each poll, and setting a tag redraws the screen.
    if (tag !== this.#tag) this.pane.caption.setTag('queue', (this.#tag = tag));
  }

  #wake(): void {
    if (this.#running || this.pane.launcher.isClosing) return;
    this.#timer.clear();
    if (this.#next) {
      this.#running = true;
      void this.#run()
        .catch((error: unknown) => {
          log(error);
          [this.#hold, this.#holdCause] = ['all', null];
        })
        .then(() => {
          this.#running = this.#isSending = false;
          this.#wake();
        });
      return;
    }
    const times = this.#hold === 'all' ? [] : this.#prompts.flatMap(({at}) => at ?? []);
    const waitMs = Math.min(...times) - this.services.clock.wall();
    if (times.length > 0) this.#timer.set(Math.min(LONGEST_WALL_WAIT_MS, waitMs), () => this.#wake());
  }

  #isReady(): boolean {
    return takesPrompt(this.pane) && !this.services.limits.holdsUpPrompts(this.pane);
  }

  async #send(prompt: Queued): Promise<void> {
    const {pane} = this;
    const isUnattended = prompt.at !== null;
    const hasWokenFresh = this.#wasAsleep && pane.launcher.launch.outcome !== 'resumed';
    this.#wasAsleep = false;
    if (hasWokenFresh || (isUnattended && this.#isElsewhere)) {
      this.setHold('all', 'conversation');
      return;
    }
    const [index, hold] = [this.#prompts.indexOf(prompt), this.#hold];
    const putBack = (): void => void (this.prompts = this.#prompts.toSpliced(index, 0, prompt));
    this.prompts = this.#prompts.toSpliced(index, 1);
    await asJob(pane, `a prompt is leaving the queue of pane ${pane.id}`, async () => {
      await this.services.store.savedBriefly();
      // A limit, and whether the agent will go on by itself, are read from its transcript and its screen.
      if (isUnattended || pane.status.current === 'error')
        await pane.recap.caughtUp.then(() => pane.recap.look());
    }).catch(() => undefined);
    if (!this.#isReady() || (this.#hold !== hold && this.isHeld(prompt))) putBack();
    else
      await submitPrompt(pane, prompt.text, {isUnattended}).catch(() => {
        // A prompt that met a dialog may or may not be in the composer, so the queue is held until the user has looked.
        this.setHold('all', 'refusal');
        putBack();
      });
  }

  async #run(): Promise<void> {
    const {pane} = this;
    const {clock, limits} = this.services;
    for (let next = this.#next; next && !pane.launcher.isClosing; next = this.#next) {
      if (pane.input.ahead.awaitsAgent && !limits.holdsUpPrompts(pane)) {
        this.#wasAsleep = true;
        await pane.launcher.wake();
      }
      this.#isSending = this.#isReady();
      if (this.#isSending) await this.#send(next);
      this.#isSending = false;
      this.#showTag();
      const runsOrWakes = pane.watch !== undefined || this.#wasAsleep;
      await sleep(clock, limits.holdsUpPrompts(pane) || !runsOrWakes ? SLOW_POLL_MS : POLL_MS);
    }
  }
}
