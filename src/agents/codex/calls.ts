/**
 * The tool calls of one turn. The model's call and its result are always written. Codex may tell of the same step
 * again when it ends, before or after the result, and it counts once. A call of `exec` is a script, and where Codex
 * tells of every step in it, those stand in its place.
 */
import {parseRecord} from '../file-ends.js';
import type {Time, TurnEvent} from '../parsing/format.js';
import type {Form, Payload} from './line.js';
import {type EndedStep, endedStep, outcomeOf, patchedBy} from './outcomes.js';
import {subagentsIn} from './subagents.js';

interface OpenCall {
  name: string;
  input: unknown;
  /** Codex has reported these steps of the call as ended. */
  ended: EndedStep[];
}

/** `wait` goes on with a script that had not ended. */
const SCRIPTS = ['exec', 'wait', 'js_repl'];
/** The provider runs these tools, so they have no result row, and not always an id by which to pair their two rows. */
const HOSTED = ['web_search', 'image_generation'];

const filesOf = ({read, written, error}: EndedStep): TurnEvent[] =>
  error
    ? []
    : [
        {kind: 'files', paths: read, written: false},
        {kind: 'files', paths: written, written: true},
      ];

export class Calls {
  readonly #open = new Map<string, OpenCall>();
  readonly #closed = new Set<string>();
  /** Counts, for each hosted tool, how many more calls Codex has reported than the model has. */
  readonly #unpaired = new Map<string, number>();

  /** Returns undefined for an item that is neither a call nor a result. */
  fromModel(item: Payload, time: Time | undefined): TurnEvent[] | undefined {
    const id = item.call_id ?? item.id ?? '';
    switch (item.type) {
      case 'function_call': {
        const given = item.arguments;
        return this.#call(id, item.name, (typeof given === 'string' && parseRecord(given)) || given, time);
      }
      case 'custom_tool_call':
        return this.#call(id, item.name, item.input, time);
      case 'local_shell_call':
        return this.#call(id, 'shell', item.action, time);
      case 'tool_search_call':
        return this.#call(item.call_id ?? '', 'tool_search', item.arguments, time);
      case 'tool_search_output':
        return this.#result(item.call_id ?? '', item.tools?.map(({name}) => name).join('\n'), time);
      case 'function_call_output':
      case 'custom_tool_call_output':
      case 'local_shell_call_output':
        return this.#result(id, item.output, time);
      default: {
        const step = endedStep(item);
        return step && this.#hosted(id, step, -1, time);
      }
    }
  }

  /** Rollouts that have events in place of items tell of only some of a script's steps, so there the script stays. */
  fromCodex(id: string, step: EndedStep, form: Form, time: Time | undefined): TurnEvent[] {
    if (this.#closed.has(id)) return [];
    const isOfScript = id.startsWith('exec-');
    const isHosted = HOSTED.includes(step.name) && !isOfScript;
    const [scriptId, script] = (isHosted ? undefined : this.#scriptOf(step)) ?? [];
    const call = this.#open.get(id) ?? (form === 'event' ? script : undefined);
    if (call) {
      call.ended.push(step);
      return [];
    }
    if (isHosted) return this.#hosted(id, step, 1, time);
    // A script can run on after its call has returned.
    return isOfScript && form === 'event' ? filesOf(step) : this.#callWithResult(id, step, time, scriptId);
  }

  /** A step does not name its script, so it goes to the open script that contains its input, or else to the earliest. */
  #scriptOf({input}: EndedStep): [string, OpenCall] | undefined {
    const scripts = [...this.#open].filter(([, {name}]) => SCRIPTS.includes(name));
    const quoted = JSON.stringify(input ?? null);
    return (
      scripts.find(([, call]) => typeof call.input === 'string' && call.input.includes(quoted)) ?? scripts[0]
    );
  }

  #call(id: string, name = '', input: unknown, time: Time | undefined): TurnEvent[] {
    this.#open.set(id, {name, input, ended: []});
    return [{kind: 'call', id, name, input, time}];
  }

  #result(id: string, output: unknown, time: Time | undefined): TurnEvent[] {
    const {name = '', input, ended = []} = this.#open.get(id) ?? {};
    const outcome = outcomeOf(output);
    const error = outcome.error || ended.some(step => step.error);
    this.#open.delete(id);
    this.#closed.add(id);
    const patched = error || ended.some(({written}) => written.length > 0) ? [] : patchedBy(input);
    return [
      {kind: 'result', id, text: outcome.text, error, time},
      ...ended.flatMap(filesOf),
      {kind: 'files', paths: patched, written: true},
      ...subagentsIn(name, outcome.text),
    ];
  }

  #hosted(id: string, step: EndedStep, side: 1 | -1, time: Time | undefined): TurnEvent[] {
    const unpaired = this.#unpaired.get(step.name) ?? 0;
    this.#unpaired.set(step.name, unpaired + side);
    return unpaired * side < 0
      ? []
      : this.#callWithResult(id || `${step.name}-${this.#closed.size}`, step, time);
  }

  #callWithResult(id: string, step: EndedStep, time: Time | undefined, replaces?: string): TurnEvent[] {
    const {name, input, text, error} = step;
    this.#closed.add(id);
    return [
      {kind: 'call', id, name, input, replaces, time: replaces === undefined ? time : undefined},
      {kind: 'result', id, text, error, time},
      ...filesOf(step),
    ];
  }
}
