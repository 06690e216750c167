import {describeCall} from '../../dist/agents/tool-calls.js';
import {emptyStore} from '../support/agent-store.js';
import test from '../support/serial.js';

const ID = 'abcdef12';
const input = {command: 'git push'};

const FORMATS = {
  claude: {
    path: `.claude/projects/shop/${ID}.jsonl`,
    prompt: {type: 'user', message: {content: 'go'}},
    call: id => ({type: 'assistant', message: {content: [{type: 'tool_use', id, name: id, input}]}}),
    result: id => ({type: 'user', message: {content: [{type: 'tool_result', tool_use_id: id}]}}),
  },
  codex: {
    path: `.codex/sessions/2026/12/25/rollout-t-${ID}.jsonl`,
    prompt: {payload: {type: 'item_completed', item: {type: 'UserMessage', content: []}}},
    call: id => ({payload: {type: 'custom_tool_call', call_id: id, name: id, input: 'git push'}}),
    result: id => ({payload: {type: 'custom_tool_call_output', call_id: id}}),
  },
  gemini: {
    path: `.gemini/tmp/shop/chats/session-t-${ID}.jsonl`,
    prompt: {type: 'user', content: [{text: 'go'}]},
    call: id => ({type: 'gemini', content: '', toolCalls: [{id, name: id, args: input}]}),
    result: id => ({type: 'user', content: [{functionResponse: {id}}]}),
  },
  copilot: {
    path: `.copilot/session-state/${ID}/events.jsonl`,
    prompt: {type: 'user.message', data: {}},
    call: id => ({
      type: 'assistant.message',
      data: {toolRequests: [{toolCallId: id, name: id, arguments: input}]},
    }),
    result: id => ({type: 'tool.execution_complete', data: {toolCallId: id}}),
  },
  qwen: {
    path: `.qwen/projects/shop/chats/${ID}.jsonl`,
    prompt: {type: 'user', message: {parts: [{text: 'go'}]}},
    call: id => ({type: 'assistant', message: {parts: [{functionCall: {id, name: id, args: input}}]}}),
    result: id => ({type: 'tool_result', message: {parts: [{functionResponse: {id}}]}}),
  },
  pi: {
    path: `.pi/agent/sessions/shop/t_${ID}.jsonl`,
    prompt: {message: {role: 'user', content: 'go'}},
    call: id => ({
      message: {role: 'assistant', content: [{type: 'toolCall', id, name: id, arguments: input}]},
    }),
    result: id => ({message: {role: 'toolResult', toolCallId: id, content: []}}),
  },
};

for (const [agent, {path, prompt, call, result}] of Object.entries(FORMATS)) {
  test(`${agent}: only a call of the last turn that has no result is unfinished`, async t => {
    const {write, agentStore, driver} = await emptyStore(t, agent);
    t.is(await driver.unfinishedCall(ID, agentStore), undefined);
    for (const [rows, expected] of [
      [[prompt], undefined],
      [[prompt, call('a')], 'a (git push)'],
      [[prompt, call('a'), result('a')], undefined],
      [[prompt, call('a'), call('b'), result('b')], 'a (git push)'],
      [[prompt, call('a'), prompt], undefined],
      [
        [prompt, call('a'), {type: 'unheard-of'}, 'null', JSON.stringify(result('a')).slice(0, -3)],
        'a (git push)',
      ],
    ]) {
      write(path, ...rows);
      const open = await driver.unfinishedCall(ID, agentStore);
      t.is(open && describeCall(open), expected, JSON.stringify(rows));
    }
  });
}

test('a call is described in one short line that cannot act on the terminal', t => {
  t.is(describeCall({name: 'Bash', input: {timeout: 5}}), 'Bash');
  t.is(describeCall({name: 'Bash', input: 'x'.repeat(500)}), `Bash (${'x'.repeat(99)}…)`);
  t.notRegex(describeCall({name: 'a\x1b[2J', input: {command: 'b\n\x07c'}}), /\p{Cc}/u);
});
