// Small transcripts in the agents' real shapes, written for the tests.
import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname} from 'node:path';

/** A line that is a string goes in as it is. */
export function writeLines(path, lines) {
  mkdirSync(dirname(path), {recursive: true});
  writeFileSync(
    path,
    lines.map(line => (typeof line === 'string' ? line : `${JSON.stringify(line)}\n`)).join(''),
  );
  return path;
}

export const claude = {
  prompt: (content, more) => ({type: 'user', turnOrigin: 'human', message: {role: 'user', content}, ...more}),
  answer: text => ({type: 'assistant', message: {content: [{type: 'text', text}]}}),
  call: (id, name, input) => ({type: 'assistant', message: {content: [{type: 'tool_use', id, name, input}]}}),
  result: (id, content, more) => ({
    type: 'user',
    message: {content: [{type: 'tool_result', tool_use_id: id, content}]},
    ...more,
  }),
  /** Row N gets the uuid `uN`, and the row before as its parent unless it names another. */
  chain: (sessionId, cwd, rows) =>
    rows.map((row, at) => ({
      parentUuid: at > 0 ? `u${at - 1}` : null,
      uuid: `u${at}`,
      sessionId,
      cwd,
      ...row,
    })),
};

const event = payload => ({type: 'event_msg', payload});

export const codex = {
  header: (id, cwd, more) => ({type: 'session_meta', payload: {id, cwd, ...more}}),
  item: item => event({type: 'item_completed', item}),
  turn: (prompt, ...middle) => [
    event({type: 'task_started'}),
    {
      type: 'response_item',
      payload: {type: 'message', role: 'user', content: [{text: '<environment_context>'}]},
    },
    codex.item({type: 'UserMessage', content: [{type: 'text', text: prompt}]}),
    ...middle,
    codex.item({type: 'AgentMessage', content: [{type: 'Text', text: `ack: ${prompt}`}]}),
    event({type: 'task_complete'}),
  ],
};

/** Writes a conversation of plain turns into a home's Claude Code store. */
export function claudeConversation(home, {id, cwd, prompts}) {
  const rows = prompts.flatMap(prompt => [claude.prompt(prompt), claude.answer(`ack: ${prompt}`)]);
  return writeLines(
    `${home}/.claude/projects/${cwd.replace(/[^a-z0-9]/gi, '-')}/${id}.jsonl`,
    claude.chain(id, cwd, rows),
  );
}
