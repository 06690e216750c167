// Each API's requests and replies. `read` gives the user's side of a request, in order, as `{prompt}` or
// `{result: true}`. A reply is `{text}`, or `{calls: [{name, input}]}` with each input as JSON text. Its `tokens` are
// `{input, cached, output}`, where the input includes the cached.
import {randomBytes} from 'node:crypto';

const newId = prefix => `${prefix}_${randomBytes(10).toString('hex')}`;
const blocks = content => (typeof content === 'string' ? [{text: content}] : (content ?? []));
const fromUser = messages => (messages ?? []).filter(({role}) => role === 'user');
const prefixed = (prefix, values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`${prefix}-${name}`, value]));

/** Anthropic leaves what the cache read or wrote out of the input. */
function anthropicUsage({input, cached, output}) {
  const written = Math.floor(cached / 2);
  return {
    input_tokens: input - cached - written,
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: written,
    output_tokens: output,
  };
}

const anthropic = {
  path: /\/messages$/,
  read: body => ({
    items: fromUser(body.messages).flatMap(({content}) =>
      blocks(content).map(({type, text}) => ({prompt: text, result: type === 'tool_result'})),
    ),
    hasTools: body.tools?.length > 0,
    structured: Boolean(body.output_config?.format),
  }),
  quotaHeaders: ({isLimited, short, long}) =>
    prefixed('anthropic-ratelimit-unified', {
      status: isLimited ? 'rejected' : 'allowed',
      reset: short.resetsAt,
      'representative-claim': 'five_hour',
      '5h-utilization': short.percent / 100,
      '5h-reset': short.resetsAt,
      '7d-utilization': long.percent / 100,
      '7d-reset': long.resetsAt,
    }),
  limitError: () => ({type: 'error', error: {type: 'rate_limit_error', message: 'mock usage limit'}}),
  whole: ({text, tokens}) => ({
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: 'mock',
    content: text ? [{type: 'text', text}] : [],
    stop_reason: text ? 'end_turn' : null,
    usage: anthropicUsage(tokens),
  }),
  events: ({text, calls, tokens, pieces = [text]}) => [
    {type: 'message_start', message: anthropic.whole({tokens})},
    ...(calls ?? [undefined]).flatMap((call, index) => [
      {
        type: 'content_block_start',
        index,
        content_block: call
          ? {type: 'tool_use', id: newId('toolu'), name: call.name, input: {}}
          : {type: 'text', text: ''},
      },
      ...pieces.map(text => ({
        type: 'content_block_delta',
        index,
        delta: call ? {type: 'input_json_delta', partial_json: call.input} : {type: 'text_delta', text},
      })),
      {type: 'content_block_stop', index},
    ]),
    {
      type: 'message_delta',
      delta: {stop_reason: calls ? 'tool_use' : 'end_turn', stop_sequence: null},
      usage: anthropicUsage(tokens),
    },
    {type: 'message_stop'},
  ],
};

/**
 * Codex reaches a tool that has no namespace through one that takes JavaScript. A name such as `.shell` is called directly.
 * The input of `items` is a list of the API's own items, of which one must be a call that gets a result.
 */
function responsesCall(call) {
  if (call.name === 'items') return JSON.parse(call.input);
  const [name, namespace] = call.name.split('.').reverse();
  return namespace === undefined
    ? {
        type: 'custom_tool_call',
        id: newId('ctc'),
        call_id: newId('call'),
        name: 'exec',
        input: `text(await tools.${name}(${call.input}));`,
      }
    : {
        type: 'function_call',
        id: newId('fc'),
        call_id: newId('call'),
        namespace: namespace || undefined,
        name,
        arguments: call.input,
      };
}

const responses = {
  path: /\/responses$/,
  read: body => ({
    items: body.input.flatMap(({type, role, content}) =>
      /_call_output$/.test(type)
        ? {result: true}
        : role === 'user' || (type === 'agent_message' && /\bPLAY /.test(JSON.stringify(content)))
          ? blocks(content).map(({text, encrypted_content}) => ({prompt: text ?? encrypted_content}))
          : [],
    ),
    hasTools: [body, ...body.input].some(({tools}) => tools?.length > 0),
    structured: Boolean(body.text?.format),
  }),
  quotaHeaders: ({short, long}) =>
    prefixed('x-codex', {
      'primary-used-percent': short.percent,
      'primary-window-minutes': 5 * 60,
      'primary-reset-at': short.resetsAt,
      'secondary-used-percent': long.percent,
      'secondary-window-minutes': 7 * 24 * 60,
      'secondary-reset-at': long.resetsAt,
    }),
  limitError: resets_at => ({
    error: {type: 'usage_limit_reached', message: 'mock usage limit', plan_type: 'plus', resets_at},
  }),
  events({text, calls, pieces, tokens: {input, cached, output}}) {
    const response = {id: newId('resp')};
    const usage = {
      input_tokens: input,
      input_tokens_details: {cached_tokens: cached},
      output_tokens: output,
      total_tokens: input + output,
    };
    const items = calls?.flatMap(responsesCall) ?? [
      {type: 'message', id: newId('msg'), role: 'assistant', content: [{type: 'output_text', text}]},
    ];
    const [item] = items;
    return [
      {type: 'response.created', response},
      ...(pieces
        ? [{type: 'response.output_item.added', output_index: 0, item: {...item, content: []}}]
        : []),
      ...(pieces ?? []).map(delta => ({type: 'response.output_text.delta', item_id: item.id, delta})),
      ...items.map((item, output_index) => ({type: 'response.output_item.done', output_index, item})),
      {type: 'response.completed', response: {...response, status: 'completed', output: items, usage}},
    ];
  },
};

const chat = {
  path: /\/chat\/completions$/,
  read: body => ({
    items: body.messages.flatMap(({role, content}) =>
      role === 'tool'
        ? {result: true}
        : role === 'user'
          ? {
              prompt: blocks(content)
                .map(({text}) => text)
                .join('\n'),
            }
          : [],
    ),
    hasTools: body.tools?.length > 0,
    structured: Boolean(body.response_format),
  }),
  whole({text = null, calls, tokens}) {
    const tool_calls = calls?.map(({name, input}, index) => ({
      index,
      id: newId('call'),
      type: 'function',
      function: {name, arguments: input},
    }));
    const choice = {
      index: 0,
      message: {role: 'assistant', content: text, tool_calls},
      finish_reason: calls ? 'tool_calls' : 'stop',
    };
    return {
      id: newId('chat'),
      object: 'chat.completion',
      created: 0,
      model: 'mock',
      choices: [choice],
      usage: {
        prompt_tokens: tokens.input,
        prompt_tokens_details: {cached_tokens: tokens.cached},
        completion_tokens: tokens.output,
        total_tokens: tokens.input + tokens.output,
      },
    };
  },
  events(reply) {
    const {
      choices: [{message, finish_reason}],
      usage,
      ...head
    } = chat.whole(reply);
    const chunk = choice => ({...head, object: 'chat.completion.chunk', choices: [{index: 0, ...choice}]});
    return [
      chunk({delta: message, finish_reason: null}),
      {...chunk({delta: {}, finish_reason}), usage},
      'done',
    ];
  },
};

const gemini = {
  path: /:(streamG|g)enerateContent$/,
  read: body => ({
    items: fromUser(body.contents).flatMap(({parts}) =>
      parts.map(({text, functionResponse}) => ({prompt: text, result: Boolean(functionResponse)})),
    ),
    hasTools: (body.tools ?? []).some(({functionDeclarations}) => functionDeclarations?.length > 0),
    structured: body.generationConfig?.responseMimeType === 'application/json',
  }),
  whole: ({text, calls, tokens}) => ({
    candidates: [
      {
        index: 0,
        finishReason: 'STOP',
        content: {
          role: 'model',
          parts: calls?.map(({name, input}) => ({functionCall: {name, args: JSON.parse(input)}})) ?? [{text}],
        },
      },
    ],
    usageMetadata: {
      promptTokenCount: tokens.input,
      cachedContentTokenCount: tokens.cached,
      candidatesTokenCount: tokens.output,
      totalTokenCount: tokens.input + tokens.output,
    },
  }),
  events: reply => [gemini.whole(reply)],
};

export const APIS = [anthropic, responses, chat, gemini];
