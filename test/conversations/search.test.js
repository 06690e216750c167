import {readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {DigestIndex} from '../../dist/features/conversations/digest-index.js';
import {JOBS} from '../../dist/transcripts/jobs.js';
import {filePatterns, phrasePattern, textsOf} from '../../dist/transcripts/search.js';
import {matching} from '../../dist/features/conversations/searching.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {emptyStore} from '../support/agent-store.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {store as storeOf} from '../support/stored-conversations.js';
import {claude} from '../support/transcripts.js';

const sealer = await Sealer.create('a key');
const {signal} = new AbortController();

async function all(results) {
  const list = [];
  for await (const result of results) list.push(result);
  return list;
}

const asciiOnly = row =>
  JSON.stringify(row).replace(
    /[^ -~]|[<>&']/g,
    unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

async function indexedStore(t) {
  const {write, agentStore} = await emptyStore(t, 'claude');
  const dataDir = scratchFolder(t);
  const listed = async () => (await all(JOBS.sources([agentStore])))[0].map(source => ({agentStore, source}));
  const store = {
    dataDir,
    listed,
    index: new DigestIndex(dataDir, 'conversations'),
    write: (id, rows, encode = JSON.stringify) =>
      write(`.claude/projects/-shop/${id}.jsonl`, ...claude.chain(id, '/shop', rows).map(row => encode(row))),
    async read() {
      const located = await listed();
      const entries = await store.index.digests(located, {sealer, signal, isComplete: () => true});
      await store.index.save(sealer);
      return located.map((each, at) => ({
        ...each,
        entry: entries[at],
        summary: {id: each.source.id, title: '', unreadable: null},
      }));
    },
    async verdicts(query) {
      const found = await store.read();
      const verdicts = await store.index.verdicts(query, sealer);
      return Object.fromEntries(found.map(({source, entry}) => [source.id, verdicts.get(entry.filter)]));
    },
    /** As the server does, it asks the filters before the index has caught up. */
    async search(query) {
      const verdicts = await store.index.verdicts(query, sealer);
      const found = await all(matching([await store.read()], {query, verdicts, signal, notice: t.fail}));
      return found.map(({source}) => source.id).sort();
    },
  };
  return store;
}

const PIECES = [
  ...[
    'the',
    'Test',
    'ing',
    'n',
    'type',
    'cwd',
    'user',
    'shop',
    'a/b',
    ':',
    '.',
    '{',
    'é',
    'É',
    'οδος',
    'Σ',
    '日本',
    '😀',
  ],
  ...[' ', ' ', ' ', '  ', '\n', '\t', '\u00a0', '\u3000', '"', '\\', '<', '&', "'", '\x1b'],
];
const text = fc
  .array(fc.constantFrom(...PIECES), {minLength: 1, maxLength: 12})
  .map(pieces => pieces.join(''));

test('a search finds exactly what reading every conversation through finds', async t => {
  const store = await indexedStore(t);
  const conversations = fc.sample(fc.array(text, {minLength: 6, maxLength: 6}), {seed: 1, numRuns: 40});
  for (const [at, [prompt, value, label, result, first, second]] of conversations.entries())
    store.write(
      `c${at}`,
      [
        claude.prompt(`go ${prompt}`),
        claude.call('c', 'Tool', at % 2 ? {text: value} : {cwd: label, file_path: value}),
        claude.result('c', result),
        claude.answer(first),
        claude.answer(second),
      ],
      at % 3 ? JSON.stringify : asciiOnly,
    );
  const texts = await Promise.all(
    (await store.listed()).map(async located => [
      located.source.id,
      (await all(JOBS.turns({located}))).flatMap(textsOf),
    ]),
  );
  const part = fc
    .tuple(fc.constantFrom(...texts.flatMap(([, own]) => own)), fc.nat(40), fc.nat(16), fc.boolean())
    .map(([whole, from, length, isUpper]) => {
      const characters = Array.from(isUpper ? whole.toUpperCase() : whole);
      return characters
        .slice(from % (characters.length || 1))
        .slice(0, length + 1)
        .join('');
    });
  await store.read();
  const queries = fc.sample(fc.oneof({arbitrary: part, weight: 4}, text), {seed: 2, numRuns: 150});
  for (const query of [...queries, 'file_path', 'parentUuid', 'cwd', 'shop', 'ΟΔΟΣ'].filter(query =>
    query.trim(),
  )) {
    const expected = texts
      .filter(([, own]) => own.some(each => phrasePattern(query).test(each)))
      .map(([id]) => id);
    t.deepEqual(await store.search(query), expected.sort(), JSON.stringify(query));
  }
});

test('a search finds what the file spells otherwise than its turns do', async t => {
  const store = await indexedStore(t);
  store.write('shell', [
    claude.prompt('go'),
    claude.prompt('<bash-input>ls -l</bash-input>'),
    claude.answer('so'),
  ]);
  store.write('sign', [claude.prompt('it takes 5\u00b5s at 3 k\u2126')]);
  store.write('spaced', [claude.prompt('go'), claude.call('c', 'Read', {lines: [10, 20], all: true})], row =>
    JSON.stringify(row, null, 1).replaceAll('\n', ''),
  );
  const expected = {
    '!ls -l': 'shell',
    '5\u03bcs': 'sign',
    'k\u03c9': 'sign',
    '[10,20],"all":true}': 'spaced',
  };
  // The first round begins with no filters.
  for (const [query, id] of [...Object.entries(expected), ...Object.entries(expected)])
    t.deepEqual(await store.search(query), [id], query);
});

test('every word of the prompts that Claude Code and pi stored is found', async t => {
  const paths = {claude: id => `projects/-shop/${id}.jsonl`, pi: id => `sessions/--shop--/2026_${id}.jsonl`};
  for (const [agent, pathOf] of Object.entries(paths)) {
    const folder = new URL(`../fixtures/transcripts/${agent}/`, import.meta.url);
    for (const name of readdirSync(folder).filter(name => !name.includes('-'))) {
      const text = readFileSync(new URL(name, folder), 'utf8');
      const [, id] = /"sessionId":"(.*?)"/.exec(text) ?? /"id":"(.*?)"/.exec(text);
      const own = storeOf(t, agent);
      own.write(pathOf(id), [text]);
      const located = await own.locate(id);
      const [{digest}] = await all(JOBS.digests([located]));
      const found = [{...located, entry: digest, summary: {id, title: '', unreadable: null}}];
      for (const query of new Set((await own.turnsOf(id)).flatMap(({prompt}) => prompt.match(/\S+/g) ?? [])))
        t.deepEqual(
          await all(matching([found], {query, verdicts: new Map(), signal, notice: t.fail})),
          found,
          query,
        );
    }
  }
});

test("a message that grew under a database's unchanged stamp is found, then and later", async t => {
  const store = await indexedStore(t);
  store.write('a', [claude.prompt('go')]);
  const listed = await store.listed();
  const read = async age => {
    const source = {...listed[0].source, bytes: undefined, stamp: 'still', updatedAt: Date.now() - age};
    const located = {agentStore: listed[0].agentStore, source};
    const [entry] = await store.index.digests([located], {sealer, signal});
    await store.index.save(sealer);
    return {...located, entry, summary: {id: 'a', title: '', unreadable: null}};
  };
  await read(0);
  store.write('a', [claude.prompt('go'), claude.answer('by zeppelin')]);
  for (const age of [0, 2 * 60 * 60 * 1000]) {
    const found = [await read(age)];
    const verdicts = await store.index.verdicts('zeppelin', sealer);
    t.deepEqual(await all(matching([found], {query: 'zeppelin', verdicts, signal, notice: t.fail})), found);
  }
});

test("a scan passes over words that are apart, and over a file's keys and labels", t => {
  const line = JSON.stringify({
    type: 'assistant',
    cwd: '/home/shop',
    content: 'run the tests and\nfix them now',
  });
  const passes = (query, options) => filePatterns(query, options).every(pattern => pattern.test(line));
  t.deepEqual(
    ['the tests', 'AND fix', 'tests the', 'the fix'].map(query => passes(query)),
    [true, true, false, false],
  );
  for (const word of ['content', 'assistant', 'shop'])
    t.deepEqual([passes(word), passes(word, {outsideMarkup: true})], [true, false], word);
});

test('filters rule conversations out, follow each change, and are sealed', async t => {
  const store = await indexedStore(t);
  const path = store.write('a', [claude.prompt('the zeppelin has landed')]);
  store.write('b', [claude.prompt('apricot jam'), claude.call('c', 'Fly', {zeppelin: 1})]);
  store.write('c', [claude.prompt('banana bread')]);
  t.deepEqual(await store.verdicts('Zeppelin'), {a: 'outside-markup', b: 'anywhere', c: 'nowhere'});

  store.write('c', [claude.prompt('banana bread'), claude.answer('by zeppelin')]);
  store.write('b', [claude.prompt('apricot jam')]);
  t.deepEqual(await store.search('zeppelin'), ['a', 'c']);
  rmSync(path);
  store.index = new DigestIndex(store.dataDir, 'conversations');
  t.deepEqual(await store.search('zeppelin'), ['c']);
  t.is((await store.index.verdicts('zeppelin', sealer)).size, 2);
  const stranger = await Sealer.create('another key');
  t.is((await new DigestIndex(store.dataDir, 'conversations').verdicts('zeppelin', stranger)).size, 0);
});

test('a damaged filter hides nothing, and is made again', async t => {
  const store = await indexedStore(t);
  store.write('a', [claude.prompt('the zeppelin has landed')]);
  for (const damage of [
    bytes => bytes.subarray(0, 5),
    bytes => bytes.fill(0, 200),
    bytes => bytes.fill(255, 0, 8),
  ]) {
    const [{entry}] = await store.read();
    const path = join(store.dataDir, 'conversations.filters', String(entry.filter % 16));
    writeFileSync(path, damage(readFileSync(path)));
    t.deepEqual(await store.search('zeppelin'), ['a']);
    t.deepEqual(await store.verdicts('apricot jam'), {a: 'nowhere'});
  }
});

test('results keep their order when two workers share the search', async t => {
  const store = await indexedStore(t);
  for (let at = 0; at < 500; at++) store.write(`c${at}`, [claude.prompt(at % 7 ? 'no' : 'yes')]);
  const found = await store.read();
  t.deepEqual(
    await all(matching([found], {query: 'yes', verdicts: new Map(), signal, notice: t.fail})),
    found.filter(({source}) => source.id.slice(1) % 7 === 0),
  );
});
