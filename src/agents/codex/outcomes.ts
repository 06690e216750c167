/** A rollout has no flag for a failed tool call, so `error` is read from the text that the model was given. */
import {isAbsolute, join} from 'node:path';
import {parseRecord} from '../file-ends.js';
import {textOf} from '../parsing/format.js';
import {folderIn, pathsIn} from '../tool-kinds.js';
import type {Item} from './line.js';

export interface Outcome {
  text: string;
  error: boolean;
}

/** Codex reports a tool step in this much detail once it has ended. */
export interface EndedStep extends Outcome {
  name: string;
  input: unknown;
  read: string[];
  written: string[];
}

const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)$/m;
/** A script passes on a command's result by printing it. */
const PRINTED_FAILURE = /"wall_time_seconds":[^,]+,"exit_code":-?[1-9]/;
/** A result begins in one of these ways when Codex did not run the tool, or the tool gave up. */
const REFUSALS = [
  /^(Script failed|err(or)?:|execution error|tool call (error|failed)|unsupported (custom tool )?call)/,
  /^(aborted\b|command timed out|failed (to|in sandbox)|unable to)/,
  /^(apply_patch verification|exec_command|write_stdin|collab \w+|resources\/[a-z/]+) failed/,
  /^((exec command |patch )?rejected( by user|:)|user (cancelled|rejected) MCP|This action was rejected)/,
  /^(approval policy is |(Command|Tool call) blocked by PreToolUse hook|`[^]{1,4000}?` rejected: )/,
  /^\w+ (is (unavailable in|not allowed|a TODO\/checklist tool)|was cancelled before)/,
  /^(invalid agent id|agent with id \S+ (not found|is closed)|Agent depth limit|Full-history forked agents)/,
];
/** Some releases begin with the command, which may have any number of lines. */
const ECHOED_COMMAND = /^Command: [^]*?\n(?=Chunk ID: |Wall time: )/;

export function outcomeOf(output: unknown): Outcome {
  const {content = output, success} = (output ?? {}) as {content?: unknown; success?: boolean};
  const text = textOf(content);
  // The time is put before whatever the tool gave, which may have a heading of its own.
  const body = text.replace(ECHOED_COMMAND, '').replace(/^Wall time: .*\n(Output:\n)?/, '');
  const json = body.startsWith('{"output"') ? parseRecord(body) : undefined;
  const {output: printed, metadata} = (json ?? {}) as {output?: unknown; metadata?: {exit_code?: number}};
  if (typeof printed === 'string' && metadata) return {text: printed, error: Boolean(metadata.exit_code)};
  // Below the heading is what the command printed, which may say anything.
  const heading = /^(?:.+\n){1,6}?Output:/.exec(body)?.[0] ?? '';
  const error =
    success === false ||
    Number(EXIT_CODE.exec(heading)?.[1] ?? 0) !== 0 ||
    REFUSALS.some(pattern => pattern.test(body)) ||
    (heading.startsWith('Script') && PRINTED_FAILURE.test(body));
  return {text, error};
}

/** The files of a patch that a command gives to `apply_patch`, which Codex then carries out by itself. */
export function patchedBy(input: unknown): string[] {
  const {command, cmd} = (input ?? {}) as {command?: unknown; cmd?: unknown};
  const text = [command ?? cmd].flat().join('\n');
  const start = text.indexOf('*** Begin Patch');
  const lead = text.slice(0, Math.max(0, start));
  if (!/\bapply_?patch\b/.test(lead)) return [];
  const within = (folder: string, path: string): string => (isAbsolute(path) ? path : join(folder, path));
  const folder = within(folderIn(input) ?? '.', /\bcd ['"]?(.+?)['"]? *&&/.exec(lead)?.[1] ?? '.');
  return pathsIn(text.slice(start)).map(path => within(folder, path));
}

function toolOf(item: Item): Pick<EndedStep, 'name' | 'input'> | undefined {
  switch (item.type) {
    case 'CommandExecution':
    case 'exec_command_end':
      return {name: 'exec_command', input: [item.command].flat().at(-1) ?? ''};
    case 'FileChange':
    case 'patch_apply_end':
      return {name: 'apply_patch', input: Object.keys(item.changes ?? {}).join('\n')};
    case 'McpToolCall':
    case 'mcp_tool_call_end':
    case 'DynamicToolCall':
    case 'dynamic_tool_call_response':
    case 'CollabAgentToolCall': {
      const call = item.invocation ?? item;
      return {name: call.tool ?? '', input: call.arguments ?? item.prompt};
    }
    case 'WebSearch':
    case 'web_search_end':
    case 'web_search_call':
      return {name: 'web_search', input: item.action ?? item.query};
    case 'ImageGeneration':
    case 'image_generation_end':
    case 'image_generation_call':
      return {name: 'image_generation', input: item.revised_prompt};
    case 'ImageView':
    case 'view_image_tool_call':
      return {name: 'view_image', input: item.path};
    case 'Sleep':
      return {name: 'sleep', input: undefined};
    case 'Extension':
      // The model's own row for the same picture is paired with it by name.
      if (item.kind === 'image_gen.generation') return {name: 'image_generation', input: item.revisedPrompt};
      return {name: item.kind?.replace('.', '_') ?? '', input: item.action ?? item.query};
    default:
      return undefined;
  }
}

/** Returns undefined for an item that is not a tool step. */
export function endedStep(item: Item): EndedStep | undefined {
  const tool = toolOf(item);
  if (!tool) return undefined;
  // A result that is a string is a picture.
  const result = typeof item.result === 'string' ? undefined : item.result;
  const error =
    item.status === 'failed' ||
    item.status === 'declined' ||
    item.success === false ||
    [item.exit_code, item.error, result?.Err, result?.isError, result?.Ok?.isError].some(Boolean);
  return {
    ...tool,
    error,
    text: [item.aggregated_output, item.stdout, item.stderr].find(Boolean) ?? textOf(result?.content),
    read: item.parsed_cmd?.flatMap(({type, path}) => (type === 'read' && path) || []) ?? [],
    written: Object.entries(item.changes ?? {}).flatMap(([path, change]) =>
      [path, change?.move_path ?? []].flat(),
    ),
  };
}
