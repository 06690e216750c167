/** Tells what a person typed from what Codex, its apps and hooks put in the user's role. */
import {parseRecord} from '../file-ends.js';
import {IMAGE_PROMPT, textOf} from '../parsing/format.js';
import type {Payload} from './line.js';

const CONTEXT_TAGS = `environment_context user_instructions skill turn_aborted subagent_notification hook_prompt
  user_shell_command user_action goal_context codex_internal_context heartbeat recommended_plugins
  agent_message_board_notification in-app-browser-context external_codex_apps_\\w+ ide_opened_file ide_selection
  system-reminder task-notification local-command-\\w+`;
const LEADING_CONTEXT = new RegExp(`^\\s*<(${CONTEXT_TAGS.split(/\s+/).join('|')})(?: [^>]*)?>[^]*?</\\1>`);

/** Of the messages that only the model is sent, these are Codex's own. New kinds of context come in a tag of several words. */
const SENT_BY_CODEX = [
  /^# AGENTS\.md instructions/,
  /^<([a-z]+(?:[_ ][a-z]+)+)(?: [^>]*)?>[^]*<\/\1>$/,
  /^<\/?(image|audio)\b[^>]*>$/,
  /^Warning: (apply_patch was requested|The maximum number of unified exec|Your account was flagged)/,
  /^(Another language model started to solve|You were originally given instructions from a user)/,
];

/** The desktop app and the editor extension put open files, selections and attachments above this heading. */
const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*/m;

/** The app puts the name and the state of a scheduled task above the prompt that the user wrote for it. */
const AUTOMATION = /^Automation: .*\nAutomation ID: .*\n(?:(?:Automation memory|Last run): .*\n)*\s*/;
const DELEGATION = /^\s*<(?:realtime|codex)_delegation>([^]*?)<input>([^]*)<\/input>/;
const ESCAPED: Record<string, string> = {'&lt;': '<', '&gt;': '>', '&amp;': '&'};

/** Returns one field of each object in a JSON list, a line for each. */
function fieldsIn(json: string | undefined, field: string): string {
  const all = parseRecord(json?.trim() ?? '');
  const values = Array.isArray(all)
    ? (all as (Record<string, unknown> | null)[]).map(each => each?.[field])
    : [];
  return values.filter(Boolean).join('\n');
}

/** A request may be empty because what was typed is in comments on a diff, a page or an answer, or because files were all it had. */
function requestIn(text: string): string {
  const heading = /^\s*[#<]/.test(text) ? REQUEST_HEADING.exec(text) : null;
  if (!heading) return text;
  const context = text.slice(0, heading.index);
  const all = (pattern: RegExp): string =>
    Array.from(context.matchAll(pattern), ([, found = '']) => found.trim()).join('\n');
  const annotations = /<response-annotations>([^]*)<\/response-annotations>/.exec(context)?.[1];
  return (
    text.slice(heading.index + heading[0].length).trim() ||
    all(/^Comment:\n([^]*?)(?=\n[#<]|$(?![^]))/gm) ||
    fieldsIn(annotations, 'annotation') ||
    fieldsIn(annotations, 'text') ||
    all(/^## (.+?): \S.*$/gm)
  );
}

/** What was said aloud, passed on by another thread, scheduled, or chosen in reply to a question comes in an envelope. */
function withoutEnvelope(text: string): string | undefined {
  const [, about, input] = DELEGATION.exec(text) ?? [];
  // Codex writes this message itself when the user hangs up a voice call.
  if (about?.includes('transcript_tail_flush')) return undefined;
  if (input !== undefined) return input.trim().replace(/&(lt|gt|amp);/g, entity => ESCAPED[entity] ?? entity);
  const replies = /^\s*<(send_user_message_question_reply)>([^]*)<\/\1>\s*$/.exec(text)?.[2];
  return fieldsIn(replies, 'answer') || text.replace(AUTOMATION, '');
}

/** Returns the prompt in a message that Codex showed as the user's, or undefined if nobody typed any of it. */
export function promptIn(text: string, hasImage: boolean): string | undefined {
  let rest = text;
  while (LEADING_CONTEXT.test(rest)) rest = rest.replace(LEADING_CONTEXT, '').trimStart();
  if (rest === '' && text !== '' && !hasImage) return undefined;
  // The app ends every prompt with a newline.
  const prompt = withoutEnvelope(requestIn(rest))?.trimEnd();
  return hasImage && prompt === '' ? IMAGE_PROMPT : prompt;
}

/** From late 2026 the app gives the model a scheduled or a delegated prompt as the result of a call that nobody made. */
export function promptGivenIn({type, call_id: call, output}: Payload): string | undefined {
  const text = type === 'function_call_output' && !call ? textOf(output) : '';
  return DELEGATION.test(text) || AUTOMATION.test(text) ? promptIn(text, false) : undefined;
}

const partsOf = (content: unknown): ({type?: string; text?: unknown} | null)[] =>
  Array.isArray(content) ? (content as []) : [{text: content}];

export const hasImage = (content: unknown): boolean =>
  partsOf(content).some(part => part?.type?.endsWith('image'));

/** Returns the prompt in a message that the model was sent as the user's, or undefined if nobody typed any of it. */
export function promptSentIn({
  content,
  internal_chat_message_metadata_passthrough: about,
}: Payload): string | undefined {
  const typed = partsOf(content).flatMap((part, index) => {
    const text = part?.text;
    if (
      typeof text !== 'string' ||
      !/^(user\.|unknown)/.test(about?.content_item_kinds?.[index] ?? 'unknown')
    )
      return [];
    const prompt = promptIn(text, false);
    return prompt && !SENT_BY_CODEX.some(pattern => pattern.test(prompt.trim())) ? prompt : [];
  });
  return typed.length > 0 ? typed.join('\n') : undefined;
}

/** The first format says where Codex ran only in what it told the model. */
export const folderToldIn = (text: string): string | undefined =>
  /^\s*<environment_context>[^]*?(?:<cwd>|Current working directory: )([^<\n]+)/.exec(text)?.[1];
