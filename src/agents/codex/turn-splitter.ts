/**
 * Where turns begin and end, and what was said in them. That is taken from the rows that Codex showed. The model's copy
 * is held until it is clear that no such row comes, as in the first format. A task is Codex's own unit of work: it may
 * have no prompt, as a compaction has, or several, when the user steers it.
 */
import {IMAGE_PROMPT, type Step, type TurnEvent} from '../parsing/format.js';
import type {Form} from './line.js';

interface Task {
  id: string | undefined;
  /** The task's start is kept until something in it has been read. A branch is cut there, well before the prompt. */
  at: number | undefined;
  isPrompted: boolean;
  /** The task has added something to a turn. */
  isBusy: boolean;
  isOver: boolean;
}

interface Held {
  at: number;
  text: string;
  time: string | undefined;
}

/** Codex records these notices as answers, though the model did not say them. */
const NOTICES = ['Compact task completed', '<EXTERNAL SESSION IMPORTED>'];

export class TurnSplitter {
  /** The caller sets the position and the time of the row that is being read. */
  at = 0;
  time: string | undefined;
  readonly messages: number[] = [];
  #steps: Step[] = [];
  /** There is no task in a file that does not mark its tasks. */
  #task: Task | undefined;
  #review: {at: number; isPrompted: boolean} | undefined;
  #heldPrompts: Held[] = [];
  #heldAnswer: (Held & {isReview?: boolean}) | undefined;
  /** This is the position at which the model was sent the prompt that is about to be shown. */
  #sentAt: number | undefined;
  /** Whether this turn's prompt, and any answer of it, came in a row that Codex showed. */
  #shown = {prompt: false, answer: false};
  /** The last prompt or answer that was shown is kept to detect a repeat. A tool call clears it. */
  #last: {kind: 'prompt' | 'answer'; text: string; form: Form} | undefined;

  constructor(private readonly onTurn: () => void) {}

  take(): Step[] {
    const steps = this.#steps;
    this.#steps = [];
    return steps;
  }

  get awaitsPrompt(): boolean {
    return this.#task?.at !== undefined;
  }

  /** Returns false once the task with this id is over. */
  isRunning(id: string | undefined): boolean {
    const task = this.#task;
    return !task || (!task.isOver && (this.#review !== undefined || !id || !task.id || id === task.id));
  }

  taskStarted(id: string | undefined): TurnEvent[] {
    const before = this.#task;
    if (
      before?.isOver === false &&
      before.isBusy &&
      !this.#review &&
      !this.#heldAnswer &&
      this.#last?.kind !== 'answer'
    )
      this.#add(this.at, {kind: 'interruption'});
    this.#releaseAnswer();
    if (this.#review?.isPrompted) this.#review = undefined;
    this.#task = {id, at: this.at, isPrompted: false, isBusy: false, isOver: false};
    this.#sentAt = undefined;
    return [];
  }

  taskEnded(id: string | undefined, how: 'done' | 'cut short'): TurnEvent[] {
    if (!this.isRunning(id)) return [];
    this.#release();
    const events = how === 'done' ? [] : this.failed();
    if (this.#task) Object.assign(this.#task, {isOver: true, at: undefined});
    this.#review = undefined;
    return events;
  }

  /** A compaction or a `!command` that is cut short says nothing of the turn before it. */
  failed(): TurnEvent[] {
    return !this.#task || (this.#task.isBusy && !this.#task.isOver) ? [{kind: 'interruption'}] : [];
  }

  abortSent(): TurnEvent[] {
    this.#release();
    return this.#shown.prompt ? [] : this.failed();
  }

  reviewStarted(request: string): TurnEvent[] {
    this.#release();
    this.#task = undefined;
    this.#review = {at: this.at, isPrompted: false};
    this.#heldPrompts = [this.#held(request)];
    return [];
  }

  /** Later releases repeat the findings as an answer, so they are held back until that is known. */
  reviewEnded(findings: string): TurnEvent[] {
    this.#release();
    this.#review = undefined;
    // The task that began was the reviewer's, and the one that is about to end has another id.
    if (this.#task) this.#task.id = undefined;
    this.#shown.answer = false;
    this.#heldAnswer = {...this.#held(findings), isReview: true};
    return [];
  }

  /** Setting a goal makes Codex start a task. A goal that is set during a task is the model's, or steers that task. */
  goalSet(objective: string): TurnEvent[] {
    if (this.#task?.isOver !== false) this.#heldPrompts = [this.#held(`/goal ${objective}`)];
    return [];
  }

  /** `text` is undefined for a message that nobody typed. */
  promptSent(text: string | undefined, hasImage: boolean): void {
    if (text === undefined && !hasImage) return;
    const isUnshown = this.#task ? this.awaitsPrompt : !this.#shown.prompt;
    // A picture alone is also how older releases gave the model one that it had asked to see.
    if (isUnshown && (text !== undefined || this.#heldAnswer || this.messages.length === 0)) {
      this.#releaseAnswer();
      this.#heldPrompts.push(this.#held(text ?? IMAGE_PROMPT));
    }
    this.#sentAt = this.at;
  }

  prompt(text: string | undefined, form: Form, id?: string): TurnEvent[] {
    const at = this.#sentAt ?? this.at;
    this.#heldPrompts = [];
    this.#releaseAnswer();
    // A review's request is told twice, as its own and as the reviewer's.
    if (this.#review?.isPrompted || this.#repeats('prompt', text ?? '', form)) return [];
    if (text === undefined) this.messages.push(this.#task?.at ?? at);
    else this.#begin({at, text, time: this.time}, id);
    this.#shown.prompt = true;
    this.#last = {kind: 'prompt', text: text ?? '', form};
    return [];
  }

  answerSent(text: string): TurnEvent[] {
    if (this.#heldAnswer?.isReview) this.#heldAnswer = undefined;
    this.#release();
    if (!this.#shown.answer) this.#heldAnswer = this.#held(text);
    return [];
  }

  answer(text: string, form: Form): TurnEvent[] {
    if (NOTICES.includes(text) || this.#repeats('answer', text, form)) return [];
    this.#heldAnswer = undefined;
    this.noteModelActivity();
    this.#shown.answer = true;
    this.#last = {kind: 'answer', text, form};
    return [{kind: 'answer', text, time: this.time}];
  }

  /** An answer that is held at a compaction is the model's summary, and no part of the turn. */
  compacted(): TurnEvent[] {
    if (this.#task || this.#shown.prompt) this.#heldAnswer = undefined;
    this.#releaseAnswer();
    return [{kind: 'compaction'}];
  }

  /** Once the model is at work, Codex will show none of what is held back, so it is released. */
  noteModelActivity(): void {
    this.#release();
    if (this.#task) Object.assign(this.#task, {isBusy: true, at: undefined});
    [this.#last, this.#sentAt] = [undefined, undefined];
  }

  /** In a file that shows its prompts, a held prompt is dropped: its shown row may yet come, with another time. */
  end(): void {
    if (this.#task || this.#review || this.#shown.prompt) this.#heldPrompts = [];
    this.#release();
  }

  /** Some releases show the same thing both as an event and as an item. */
  #repeats(kind: 'prompt' | 'answer', text: string, form: Form): boolean {
    const last = this.#last;
    return last?.kind === kind && last.form !== form && last.text.trim() === text.trim();
  }

  #held(text: string): Held {
    return {at: this.at, text, time: this.time};
  }

  #add(at: number, event: TurnEvent): void {
    this.#steps.push({at, events: [event]});
  }

  #begin({at: own, text, time}: Held, id?: string): void {
    const task = this.#task?.isOver ? undefined : this.#task;
    const joins = task?.isPrompted === true;
    const at = Math.min(own, this.#review?.at ?? own, task?.at ?? own);
    this.#add(at, {kind: 'prompt', text, id, time, joins});
    this.messages.push(at);
    if (this.#review) this.#review.isPrompted = true;
    this.#task = task && {...task, at: undefined, isPrompted: true, isBusy: true};
    this.#sentAt = undefined;
    if (joins) return;
    this.#shown = {prompt: false, answer: false};
    this.onTurn();
  }

  #releaseAnswer(): void {
    if (!this.#heldAnswer) return;
    const {at, text, time} = this.#heldAnswer;
    this.#add(at, {kind: 'answer', text, time});
    this.#last = {kind: 'answer', text, form: 'event'};
    this.#heldAnswer = undefined;
  }

  #release(): void {
    this.#releaseAnswer();
    for (const held of this.#heldPrompts.splice(0)) this.#begin(held);
  }
}
