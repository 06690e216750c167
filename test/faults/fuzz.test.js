// Seeded noise for the parsers that Reprise has of its own.
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {PassThrough} from 'node:stream';
import {setImmediate as turn} from 'node:timers/promises';
import fc from 'fast-check';
import {Decoder} from '../../dist/client/ui/decoder.js';
import {JOBS} from '../../dist/transcripts/jobs.js';
import {Failure} from '../../dist/base/failure.js';
import {keyName} from '../../dist/base/input.js';
import {Channel} from '../../dist/protocol/channel.js';
import {parseClientMessage} from '../../dist/protocol/client-messages.js';
import {History} from '../../dist/scrollback/history.js';
import {encodeKey} from '../../dist/terminal/key-encoding.js';
import {emptyStore} from '../support/agent-store.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered} from '../support/printed-pane.js';
import test from '../support/serial.js';
import {claude, codex} from '../support/transcripts.js';

const runs = count => ({seed: 8, numRuns: count * Number(process.env.FUZZ ?? 1)});
const bytes = (...pieces) =>
  fc
    .array(fc.oneof(fc.uint8Array({maxLength: 4}), fc.constantFrom(...pieces)), {maxLength: 40, size: 'max'})
    .map(all => Buffer.concat(all.map(piece => Buffer.from(piece))));

test('keys: any bytes decode to events that the server accepts, and typing works after them', t => {
  const noise = bytes(
    '\x1b',
    '\x1b[',
    '\x1bO',
    '\x1b]1',
    '\x1b[<',
    '\x1b[M',
    '\x1b[200~',
    '\x1b[201~',
    '\x1b[27;',
    ...'0 1 55296 99999999999999999999 ; : u ~ M m A'.split(' '),
  );
  const property = fc.property(noise, data => {
    const decoder = new Decoder();
    for (const event of [...decoder.feed(data), ...decoder.flush()]) {
      if (event.type === 'mouse')
        parseClientMessage({type: 'mouse', pane: '%1', event: event.mouse, clicks: 1});
      if (event.type !== 'key') continue;
      parseClientMessage(event);
      t.not(keyName(event.key), '');
      for (const kitty of [0, 31])
        encodeKey(event.key, {kitty, modifyOtherKeys: 2, applicationCursor: false});
    }
    t.deepEqual(decoder.feed(Buffer.from('z')), [{type: 'key', key: {name: 'z', mods: 0}}]);
  });
  fc.assert(property, runs(2000));
});

/** Replaces or removes one value, at any depth. */
function mutated(value, [step, ...path], other) {
  if (step === undefined || typeof value !== 'object' || value === null || Object.keys(value).length === 0)
    return other;
  const key = Object.keys(value)[step % Object.keys(value).length];
  return Object.assign(Array.isArray(value) ? [...value] : {...value}, {
    [key]: mutated(value[key], path, other),
  });
}

const mutation = fc.tuple(
  fc.array(fc.nat(20), {minLength: 1, maxLength: 6}),
  fc.option(fc.jsonValue({maxDepth: 2}), {nil: undefined}),
);

test('protocol: good messages arrive however they are cut, and the first bad line ends the connection', async t => {
  const good = [
    {type: 'command', id: 1, words: ['send', 'é\u2028😀']},
    {type: 'key', key: {name: 'a', mods: 0}},
    {type: 'resize', size: {cols: 80, rows: 24}},
  ];
  const bad = fc.oneof(
    bytes('{', '}', '"type"', ':', '"key"', '['),
    fc
      .tuple(fc.constantFrom(...good), mutation)
      .map(([message, [path, other]]) => JSON.stringify(mutated(message, path, other))),
    fc.constant(JSON.stringify({type: 'text', text: 'x'.repeat(2000)})),
  );
  const property = fc.asyncProperty(bad, fc.integer({min: 1, max: 50}), async (line, chunk) => {
    const [stream, received] = [new PassThrough(), []];
    new Channel(
      stream,
      {message: message => received.push(message), closed() {}},
      {parse: parseClientMessage, maxBytes: 1000},
    );
    const data = Buffer.concat(
      [...good.map(message => `${JSON.stringify(message)}\n`), line, '\n'].map(part => Buffer.from(part)),
    );
    for (let at = 0; at < data.length; at += chunk) stream.write(data.subarray(at, at + chunk));
    await turn();
    t.deepEqual(received.slice(0, 3), good);
    t.is(received.length, stream.destroyed ? 3 : 4);
    const [, , , {words = [], key = good[1].key, size = good[2].size} = {}] = received;
    t.true(
      words.every(word => typeof word === 'string') &&
        typeof key.name === 'string' &&
        Number.isInteger(size.cols + size.rows),
    );
    t.true(line.length < 1000 || stream.destroyed);
  });
  await fc.assert(property, runs(500));
});

test('scrollback: whatever is done to a file, what replays was written, in order and once, and a gap is marked', async t => {
  const {files, folder} = await historyFiles(t);
  const written = new History(files);
  for (const [at, line] of numbered(60).entries()) {
    written.append(line);
    if (at % 10 === 9) await written.save(['line 60'], false);
  }
  const originals = ['0.seg', 'tail'].map(name => [join(folder, name), readFileSync(join(folder, name))]);
  const damage = fc.record({
    file: fc.nat(1),
    at: fc.nat(),
    cut: fc.nat(400),
    copy: fc.nat(400),
    noise: fc.uint8Array({maxLength: 8}),
  });
  const property = fc.property(damage, ({file, at, cut, copy, noise}) => {
    for (const [path, data] of originals) writeFileSync(path, data);
    const [path, data] = originals[file];
    const start = at % data.length;
    writeFileSync(
      path,
      Buffer.concat([data.subarray(0, start), noise, data.subarray(0, copy), data.subarray(start + cut)]),
    );
    const history = new History(files);
    history.replay('divider');
    const lines = linesOf(history);
    const numbers = lines.flatMap(line => /^line (\d+)$/.exec(line)?.[1] ?? []).map(Number);
    t.true(numbers.every((number, at) => at === 0 || number > numbers[at - 1]));
    t.true(numbers.length === 61 || lines.some(line => /could not be read|newer Reprise/.test(line)));
  });
  fc.assert(property, runs(500));
});

const ID = 'aaaaaaaa-0000-4000-8000-000000000000';
const linked = (key, parentKey, rows) =>
  rows.map((row, at) => ({[key]: `r${at}`, [parentKey]: at > 0 ? `r${at - 1}` : null, ...row}));
const TRANSCRIPTS = {
  claude: [
    `.claude/projects/-shop/${ID}.jsonl`,
    claude.chain(ID, '/shop', [
      claude.prompt('one'),
      claude.call('t', 'Edit', {file_path: '/shop/a'}),
      claude.result('t', 'ok'),
      claude.answer('done'),
    ]),
  ],
  codex: [
    `.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-${ID}.jsonl`,
    [
      codex.header(ID, '/shop'),
      ...codex.turn(
        'one',
        codex.item({type: 'FileChange', id: 't', changes: {'/shop/a': {}}}),
        codex.item({
          type: 'CommandExecution',
          id: 'u',
          command: ['ls'],
          parsed_cmd: [{type: 'read', path: 'a'}],
        }),
      ),
    ],
  ],
  gemini: [
    '.gemini/tmp/shop/chats/session-2026-01-01T00-00-aaaaaaaa.jsonl',
    [
      {sessionId: ID, projectHash: 'x'},
      {id: 'm', type: 'user', content: [{text: 'one'}]},
      {
        id: 'n',
        type: 'gemini',
        content: 'done',
        toolCalls: [{id: 't', name: 'write_file', args: {file_path: 'a'}, result: []}],
      },
      {$set: {summary: 'title'}},
    ],
  ],
  copilot: [
    `.copilot/session-state/${ID}/events.jsonl`,
    [
      {type: 'session.start', data: {sessionId: ID, context: {cwd: '/shop'}}},
      {type: 'user.message', id: 'm', data: {content: 'one'}},
      {
        type: 'assistant.message',
        data: {content: 'done', toolRequests: [{toolCallId: 't', name: 'create', arguments: {path: 'a'}}]},
      },
    ],
  ],
  qwen: [
    `.qwen/projects/-shop/chats/${ID}.jsonl`,
    linked('uuid', 'parentUuid', [
      {type: 'user', cwd: '/shop', message: {parts: [{text: 'one'}]}},
      {
        type: 'assistant',
        message: {
          parts: [{text: 'done'}, {functionCall: {id: 't', name: 'write_file', args: {file_path: 'a'}}}],
        },
      },
    ]),
  ],
  pi: [
    `.pi/agent/sessions/--shop--/2026-01-01T00-00-00-000Z_${ID}.jsonl`,
    [
      {type: 'session', id: ID, cwd: '/shop'},
      ...linked('id', 'parentId', [
        {type: 'message', message: {role: 'user', content: 'one'}},
        {
          type: 'message',
          message: {
            role: 'assistant',
            content: [
              {type: 'text', text: 'done'},
              {type: 'toolCall', id: 't', name: 'write', arguments: {path: 'a'}},
            ],
          },
        },
      ]),
    ],
  ],
};

/** A file of which nothing is left is listed as unreadable. Any other exception is a fault of the reader's. */
function withReason(error) {
  if (error instanceof Failure && /neither/.test(error.message)) return [];
  throw error;
}

for (const [agent, [path, rows]] of Object.entries(TRANSCRIPTS)) {
  test(`transcripts: ${agent}'s, with any value changed or a line torn, reads as turns of the right shape`, async t => {
    const {write, agentStore} = await emptyStore(t, agent);
    const read = async (...lines) => {
      write(path, ...lines);
      const turns = [];
      for await (const sources of JOBS.sources([agentStore]))
        for (const source of sources)
          for await (const turn of JOBS.turns({located: {agentStore, source}})) turns.push(turn);
      return turns;
    };
    t.like(await read(...rows), [{prompt: 'one'}]);
    const property = fc.asyncProperty(
      fc.array(mutation, {minLength: 1, maxLength: 3}),
      fc.nat(),
      async (mutations, tear) => {
        const lines = mutations
          .reduce((all, [path, other]) => mutated(all, path, other), rows)
          .map(row => JSON.stringify(row) ?? '');
        lines.splice(tear % 20, 0, JSON.stringify(rows[0]).slice(0, tear % 30));
        for (const {prompt, answer, tools, files, id, time} of await read(...lines).catch(withReason)) {
          const texts = [
            prompt,
            answer,
            id ?? '',
            time ?? '',
            ...files,
            ...tools.flatMap(tool => [tool.id, tool.name, tool.input, tool.result ?? '']),
          ];
          t.deepEqual(
            texts.filter(text => typeof text !== 'string'),
            [],
          );
        }
      },
    );
    await fc.assert(property, runs(200));
  });
}
