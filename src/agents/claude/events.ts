/** What each row of Claude Code's transcript means for its turn. */
import {textOf, type TurnEvent, unknown} from '../parsing/format.js';
import {type Block, blocksOf, isKnown, isSummary, type Provenance, type Row} from './rows.js';
import {isInterruption, isKnownInPrompt, readUserText} from './user-role.js';

const UNSPOKEN_BLOCKS = new Set(['thinking', 'redacted_thinking', 'fallback']);

function fromResults(row: Row, results: readonly Block[]): TurnEvent[] {
  const {agentId, status, backgroundTaskId: job, task_id: stopped} = row.toolUseResult ?? {};
  return results.flatMap(({tool_use_id: id = '', content, is_error: error}): TurnEvent[] => [
    {kind: 'result', id, text: textOf(content), error, time: row.timestamp},
    ...(job ? [{kind: 'detached', job} as const] : []),
    ...(stopped ? [{kind: 'job-ended', job: stopped, time: row.timestamp} as const] : []),
    ...(agentId ? [{kind: 'subthread', id: agentId} as const] : []),
    ...(agentId && status !== 'async_launched'
      ? [{kind: 'report', id: agentId, text: textOf(content)} as const]
      : []),
  ]);
}

function fromBlock(block: Block, {message, timestamp: time}: Row): TurnEvent[] {
  const {type, text = '', id = '', name = '', input, content} = block;
  // Claude Code puts these words in place of an empty text, and does not show them.
  if (type === 'text') return text === '(no content)' ? [] : [{kind: 'answer', text, time}];
  if (/^(server_|mcp_)?tool_use$/.test(type))
    return [{kind: 'call', id, name, input, message: message?.id, time}];
  if (!/(^|_)tool_result$/.test(type)) return UNSPOKEN_BLOCKS.has(type) ? [] : unknown(`${type} block`);
  // The provider ran this tool, so its result is in the model's own message.
  const error = block.is_error ?? /_error$/.test((content as Block | undefined)?.type ?? '');
  const result = textOf(content) || JSON.stringify(content ?? '');
  return [{kind: 'result', id: block.tool_use_id ?? '', text: result, error, time}];
}

function fromAssistant(row: Row): TurnEvent[] {
  const {model, content} = row.message ?? {};
  if (row.isApiErrorMessage) return [{kind: 'failure'}];
  if (model === '<synthetic>') return [];
  if (typeof content === 'string') return [{kind: 'answer', text: content, time: row.timestamp}];
  return Array.isArray(content)
    ? blocksOf(row).flatMap(block => fromBlock(block, row))
    : unknown('assistant row of another shape');
}

/** Reads rows in their order. In a subagent's transcript, what its parent sends is a prompt. */
export class Reading {
  /** Row ids are remembered because a row may be written again, as after a compaction. */
  readonly #seen = new Set<string>();
  /** The model has just called for a skill, which older releases record as if the user had typed it. */
  #isLaunching = false;

  constructor(private readonly isSubthread = false) {}

  readonly eventsOf = (row: Row): TurnEvent[] => {
    if (!isKnown(row)) return unknown(row.type, {isAside: !row.uuid && !row.message});
    // In a file that was scrubbed for sharing, all rows may have one id, so that each is its own parent.
    if (row.uuid && row.uuid !== row.parentUuid && this.#seen.has(row.uuid)) return [];
    if (row.uuid) this.#seen.add(row.uuid);
    if (row.type === 'user') return [{kind: 'about', cwd: row.cwd}, ...this.#fromUser(row)];
    if (row.type === 'assistant') {
      this.#isLaunching = false;
      return [{kind: 'about', cwd: row.cwd}, ...fromAssistant(row)];
    }
    if (row.subtype === 'compact_boundary') return [{kind: 'compaction'}];
    // A timer counts as a report, or its answer would make a turn of a command that was typed before it.
    if (row.subtype === 'scheduled_task_fire') return [{kind: 'report', id: '', text: '', takesOver: true}];
    const {attachment} = row;
    return attachment?.type === 'queued_command' ? this.#fromText(attachment.prompt, attachment, row) : [];
  };

  #fromUser(row: Row): TurnEvent[] {
    const content = row.message?.content;
    if (typeof content !== 'string' && !Array.isArray(content)) return unknown('user row of another shape');
    if (isSummary(row)) return [{kind: 'compaction'}];
    const results = blocksOf(row).filter(({type}) => type === 'tool_result');
    if (results.length > 0) {
      this.#isLaunching ||= results.some(({content}) => /^Launching (skill|command): /.test(textOf(content)));
      const isStopped = blocksOf(row).some(({text, content}) => isInterruption(text ?? textOf(content)));
      return [...fromResults(row, results), ...(isStopped ? [{kind: 'interruption'} as const] : [])];
    }
    const others = blocksOf(row).filter(block => !isKnownInPrompt(block));
    return [
      ...(row.sourceToolUseID ? [] : this.#fromText(content, row, row)),
      ...others.flatMap(({type}) => unknown(`${type} block`)),
    ];
  }

  #fromText(content: unknown, from: Provenance, {type, uuid: id, timestamp: time}: Row): TurnEvent[] {
    const said = readUserText(content, from);
    const joins = type === 'attachment';
    switch (said.kind) {
      case 'context':
        return [];
      case 'interruption':
        this.#isLaunching = false;
        return [{kind: 'interruption'}];
      case 'report':
        return [
          {kind: 'job-ended', job: said.task, time},
          {kind: 'report', id: said.task, text: said.text, takesOver: !joins},
        ];
      case 'message':
        return this.isSubthread
          ? [{kind: 'prompt', text: said.text, id, time, joins}]
          : [{kind: 'report', id: '', text: said.text, takesOver: !joins}];
      case 'command':
        if (this.#isLaunching && !from.turnOrigin) return [];
        return [{kind: 'prompt', text: said.text, id, time, joins, ifAnswered: !from.turnOrigin && !joins}];
      default:
        return [{kind: 'prompt', text: said.text, id, time, joins}];
    }
  }
}
