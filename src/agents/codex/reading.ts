/** Turns a rollout's rows into steps, in order. No turn decides how a later one is read, so a reading may begin at any. */
import {type Step, textOf, type TurnEvent, unknown} from '../parsing/format.js';
import {stepsOf} from '../parsing/rows.js';
import {Calls} from './calls.js';
import {type Form, isMadeUp, type Item, type Line, type Payload, wrapped} from './line.js';
import {endedStep} from './outcomes.js';
import {PASSED_OVER} from './passed-over.js';
import {agentMessageIn, notificationIn} from './subagents.js';
import {TurnSplitter} from './turn-splitter.js';
import {folderToldIn, hasImage, promptGivenIn, promptIn, promptSentIn} from './user-text.js';

/** A call returns after a few seconds even if its command has not ended, and Codex then tells the model so. */
const detachedIn = (text: string): TurnEvent[] =>
  (/^<command_sessions>running ([\d, ]+)/.exec(text)?.[1]?.match(/\d+/g) ?? []).map(job => ({
    kind: 'detached',
    job,
  }));

/** Codex takes these out of an answer before it shows it. */
const withoutMarkup = (text: string): string =>
  text.replace(/<oai-mem-citation>[^]*?<\/oai-mem-citation>|<\/?proposed_plan>/g, '');

function reviewIn({review_output: output}: Item): string {
  const findings = output?.findings?.flatMap(({title, body}) => [title, body]) ?? [];
  return [output?.overall_explanation, ...findings].filter(Boolean).join('\n\n');
}

const MODEL_CALL = /^(function|custom_tool|local_shell|tool_search|web_search|image_generation)_call$/;

/** These errors answer a request that was refused, and the turn goes on. */
const HARMLESS_ERROR = /thread_rollback_failed|active_turn_not_steerable/;

export class Reading {
  readonly #splitter = new TurnSplitter(() => (this.#calls = new Calls()));
  #calls = new Calls();
  /** The ids of the subagents that have yet to report, by their paths. */
  readonly #subagents = new Map<string | undefined, string>();
  /** The items of a turn that was migrated tell only as much as the events that they were made from. */
  #form: Form = 'item';

  constructor(private readonly thread: 'user' | 'subagent' = 'user') {}

  /** Lists where each message in the user's role began, since a rollback counts those messages. */
  get messages(): number[] {
    return this.#splitter.messages;
  }

  read(record: Line, at: number): Step[] {
    this.#splitter.at = at;
    const own = [...stepsOf([{record, offset: at}], row => this.#row(wrapped(row)))];
    return [...this.#splitter.take(), ...own];
  }

  /** Returns the steps that were held back for rows that never came. */
  end(): Step[] {
    this.#splitter.end();
    return this.#splitter.take();
  }

  #row({type, timestamp, payload}: Line): TurnEvent[] {
    const given = payload ?? {};
    this.#splitter.time = timestamp;
    if (type === 'response_item') return this.#responseItem(given) ?? unknown(given.type);
    if (type === 'event_msg') return this.#event(given) ?? unknown(given.type, {isAside: true});
    if (type === undefined) return this.#responseItem(given) ?? this.#event(given) ?? unknown(type);
    if (type === 'turn_context') return [{kind: 'about', cwd: given.cwd}];
    if (type === 'compacted') return this.#splitter.compacted();
    if (type === 'inter_agent_communication') return this.#agentMessage(given);
    return PASSED_OVER.rows.has(type) ? [] : unknown(type);
  }

  #responseItem(item: Payload): TurnEvent[] | undefined {
    const {type = ''} = item;
    if (type === 'message') return this.#message(item);
    if (type === 'agent_message') return this.#agentMessage(item);
    if (/^(context_)?compaction(_summary)?$/.test(type)) return this.#splitter.compacted();
    if (PASSED_OVER.responseItems.has(type)) return [];
    const prompt = promptGivenIn(item);
    if (prompt !== undefined) return this.#splitter.prompt(prompt, 'item');
    if (MODEL_CALL.test(type)) this.#splitter.noteModelActivity();
    return this.#calls.fromModel(item, this.#splitter.time);
  }

  #message(item: Payload): TurnEvent[] {
    const text = textOf(item.content);
    if (item.role === 'assistant') {
      const message = agentMessageIn(text);
      return message ? this.#agentMessage(message) : this.#splitter.answerSent(withoutMarkup(text));
    }
    const cwd = folderToldIn(text);
    if (text.startsWith('<turn_aborted>')) return this.#splitter.abortSent();
    if (item.role === 'user') this.#splitter.promptSent(promptSentIn(item), hasImage(item.content));
    return [...(cwd ? [{kind: 'about', cwd} as const] : []), ...detachedIn(text), ...notificationIn(text)];
  }

  #agentMessage({author, content}: Pick<Payload, 'author' | 'content'>): TurnEvent[] {
    const text = textOf(content);
    // A subagent is given its task as a message from the agent that started it.
    if (this.thread === 'subagent' && this.#splitter.awaitsPrompt) return this.#splitter.prompt(text, 'item');
    const id = this.#subagents.get(author);
    this.#subagents.delete(author);
    return [{kind: 'report', id, text}];
  }

  #event(event: Payload): TurnEvent[] | undefined {
    const splitter = this.#splitter;
    const {type = ''} = event;
    const turn = isMadeUp(event.turn_id) ? undefined : event.turn_id;
    // A task that was made up begins after the model was sent its prompt, so a branch that was cut there would keep that.
    if (turn !== event.turn_id && /^(task|turn)_(started|complete)$/.test(type)) return [];
    switch (type) {
      case 'task_started':
      case 'turn_started':
        return splitter.taskStarted(turn);
      case 'task_complete':
      case 'turn_complete':
        return splitter.taskEnded(turn, event.error ? 'cut short' : 'done');
      case 'turn_aborted':
        return splitter.taskEnded(turn, 'cut short');
      case 'error':
        return HARMLESS_ERROR.test(JSON.stringify(event.codex_error_info ?? '')) ? [] : splitter.failed();
      case 'user_message': {
        if ((event.kind ?? 'plain') !== 'plain') return [];
        const images = (event.images?.length ?? 0) + (event.local_images?.length ?? 0);
        return splitter.prompt(promptIn(event.message ?? '', images > 0), 'event', turn);
      }
      case 'agent_message':
        return splitter.answer(event.message ?? '', 'event');
      case 'thread_name_updated':
        return event.thread_name ? [{kind: 'about', title: event.thread_name}] : [];
      case 'thread_goal_updated':
        return event.goal?.status === 'active' && event.goal.tokensUsed === 0
          ? splitter.goalSet(event.goal.objective ?? '')
          : [];
      case 'item_completed': {
        const item = event.item ?? {};
        if (item.type === 'UserMessage') this.#form = isMadeUp(item.id) ? 'event' : 'item';
        return this.#item(item, this.#form, turn) ?? unknown(item.type);
      }
      default:
        return PASSED_OVER.events.has(type) ? [] : this.#item(event, 'event', turn);
    }
  }

  #item(item: Item, form: Form, turn: string | undefined): TurnEvent[] | undefined {
    const splitter = this.#splitter;
    switch (item.type) {
      case 'UserMessage':
        return splitter.prompt(promptIn(textOf(item.content), hasImage(item.content)), form, turn);
      case 'AgentMessage':
        return splitter.answer(textOf(item.content), form);
      case 'Plan':
        return splitter.answer(item.text ?? '', form);
      case 'ContextCompaction':
      case 'context_compacted':
        return splitter.compacted();
      case 'EnteredReviewMode':
      case 'entered_review_mode':
        return splitter.reviewStarted(
          item.prompt ?? item.target?.instructions ?? `/review ${item.user_facing_hint ?? ''}`.trim(),
        );
      case 'ExitedReviewMode':
      case 'exited_review_mode':
        return splitter.reviewEnded(reviewIn(item));
      case 'SubAgentActivity':
      case 'sub_agent_activity':
        return this.#subagent(item);
      default:
        return PASSED_OVER.items.has(item.type ?? '') ? [] : this.#step(item, form, turn);
    }
  }

  #subagent({kind = 'started', agent_thread_id: id, agent_path: path}: Item): TurnEvent[] {
    if (!id || (kind !== 'started' && kind !== 'interacted')) return [];
    if (kind === 'started') this.#subagents.set(path, id);
    return [{kind: 'subthread', id}];
  }

  #step(item: Item, form: Form, turn: string | undefined): TurnEvent[] | undefined {
    const step = endedStep(item);
    if (!step) return undefined;
    const ended: TurnEvent[] = item.process_id
      ? [{kind: 'job-ended', job: item.process_id, time: this.#splitter.time}]
      : [];
    // Neither the user's own `!command` nor one that outlived its turn is a call of this turn.
    if (item.source === 'user_shell' || !this.#splitter.isRunning(turn)) return ended;
    this.#splitter.noteModelActivity();
    return [
      ...this.#calls.fromCodex(item.call_id ?? item.id ?? '', step, form, this.#splitter.time),
      ...ended,
    ];
  }
}
