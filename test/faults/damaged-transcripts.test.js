// What the agents themselves wrote, cut short or with what a later release might add.
import {readdirSync, readFileSync} from 'node:fs';
import fc from 'fast-check';
import test from '../support/serial.js';
import {store} from '../support/stored-conversations.js';

const FIXTURES = new URL('../fixtures/transcripts/', import.meta.url);
const RUNS = {seed: 15, numRuns: 15, endOnFailure: true};
const PATHS = {
  claude: id => `projects/-shop/${id}.jsonl`,
  codex: (id, extension) =>
    `sessions/${extension === 'json' ? 'rollout-2025-05-18' : '2026/01/02/rollout-2026-01-02T03-04-05'}-${id}.${extension}`,
  copilot: id => `session-state/${id}/events.jsonl`,
  gemini: (id, extension) => `.gemini/tmp/shop/chats/session-2026-01-01T00-00-${id.slice(0, 8)}.${extension}`,
  pi: id => `sessions/--shop--/2026_${id}.jsonl`,
  qwen: id => `projects/-shop/chats/${id}.jsonl`,
};
/** The fields by which an agent's rows name themselves and their parents. */
const LINKS = {claude: ['uuid', 'parentUuid'], qwen: ['uuid', 'parentUuid'], pi: ['id', 'parentId']};
/** What a tool was given or gave back is shown as it is, and the keys of a patch's changes are its files. */
const OF_A_TOOL = /^(input|arguments|args|response|action|changes)$/;

const newName = fc.stringMatching(/^later[A-Z][a-z]{0,6}$/);
const anyValue = fc.jsonValue({maxDepth: 2});

/** The places of a turn's rows move when a row is added. */
const gist = turn =>
  JSON.parse(JSON.stringify(turn, (key, value) => (/^(at|endAt)$/.test(key) ? undefined : value)));

function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  const inner = Object.entries(value).flatMap(([key, each]) => (OF_A_TOOL.test(key) ? [] : objectsIn(each)));
  return Array.isArray(value) ? inner : [value, ...inner];
}

/** A file that is one document has its rows in a list. */
function shapeOf(text, extension) {
  if (extension === 'jsonl') {
    const rows = text
      .trim()
      .split('\n')
      .map(line => JSON.parse(line));
    return {rows, first: 1, text: () => rows.map(row => `${JSON.stringify(row)}\n`).join('')};
  }
  const document = JSON.parse(text);
  return {rows: document.messages ?? document.items, first: 0, text: () => JSON.stringify(document, null, 2)};
}

for (const agent of readdirSync(FIXTURES)) {
  // The others are of subagents, or go on from one of these.
  for (const name of readdirSync(new URL(agent, FIXTURES)).filter(name => !name.includes('-'))) {
    const text = readFileSync(new URL(`${agent}/${name}`, FIXTURES), 'utf8');
    const extension = name.split('.').at(-1);
    const [, id] = /"sessionId": ?"(.*?)"/.exec(text) ?? /"id": ?"(.*?)"/.exec(text);
    const start = async t => {
      const own = store(t, agent);
      const read = async content => {
        own.write(PATHS[agent](id, extension), [content]);
        const {turns, unknown} = await own.read(id);
        return {turns: turns.map(gist), unknown};
      };
      const {turns: whole} = await read(text);
      t.true(whole.length > 0);
      return {own, read, whole};
    };

    test(`${agent} ${name}: wherever it breaks off, the turns before the last answer are as they were`, async t => {
      const {read, whole} = await start(t);
      const cuts = fc.asyncProperty(fc.noBias(fc.nat(text.length)), async end => {
        const ended = text.slice(0, text.lastIndexOf('\n', end) + 1);
        const answered = whole.findLastIndex(
          ({conclusion}) => conclusion && ended.includes(JSON.stringify(conclusion)),
        );
        if (answered < 1) return;
        const {turns} = await read(text.slice(0, end));
        t.deepEqual(turns.slice(0, answered), whole.slice(0, answered));
      });
      await fc.assert(cuts, RUNS);
    });

    test(`${agent} ${name}: an unknown field changes nothing`, async t => {
      const {read, whole} = await start(t);
      const additions = fc.array(fc.tuple(fc.noBias(fc.nat()), newName, anyValue), {
        minLength: 20,
        maxLength: 40,
      });
      const fields = fc.asyncProperty(additions, async added => {
        const shape = shapeOf(text, extension);
        const objects = objectsIn(shape.rows);
        for (const [at, key, value] of added) objects[at % objects.length][key] = value;
        t.deepEqual((await read(shape.text())).turns, whole);
      });
      await fc.assert(fields, RUNS);
    });

    test(`${agent} ${name}: an unknown row changes no turn, is counted, and is in a branch`, async t => {
      const {own, read, whole} = await start(t);
      let takenBack = 0;
      const rows = fc.asyncProperty(
        fc.noBias(fc.nat()),
        newName,
        anyValue,
        async (agentStore, type, data) => {
          const shape = shapeOf(text, extension);
          const at = shape.first + (agentStore % (shape.rows.length - shape.first));
          const [row, next] = [{type, data}, shape.rows[at]];
          const [self, parent] = LINKS[agent] ?? [];
          if (next[parent] && next[parent] === shape.rows[at - 1][self]) {
            Object.assign(row, {[self]: 'later', [parent]: next[parent]});
            next[parent] = 'later';
          }
          if (agent === 'gemini') row.id = 'later';
          shape.rows.splice(at, 0, row);
          const {turns, unknown} = await read(shape.text());
          t.deepEqual(turns, whole);
          // One that lies in a turn which the user took back is no part of the conversation.
          if (Object.keys(unknown).length === 0) return void takenBack++;
          t.deepEqual(unknown, {[type]: 1});
          t.true((await own.textOf(await own.cutBefore(id))).includes(type));
        },
      );
      await fc.assert(rows, RUNS);
      t.true(takenBack <= (/rolled_back|rewind/i.test(text) || agent === 'pi' ? RUNS.numRuns / 3 : 0));
    });
  }
}
