import {appendFileSync, renameSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {fileSource} from '../../dist/agents/parsing/format.js';
import {CanvasFile} from '../../dist/features/atlas/canvas-file.js';
import {liveNodes, newCanvas, textOf} from '../../dist/features/atlas/canvas.js';
import {addWire, cutWire, deleteNodes, undoOrRedo, setText} from '../../dist/features/atlas/edits.js';
import {inLanes} from '../../dist/protocol/atlas/lanes.js';
import {importReadings, subscribe} from '../../dist/features/atlas/ledger.js';
import {outlineOf} from '../../dist/features/atlas/views.js';
import {wiredUp} from '../../dist/protocol/atlas/nodes.js';
import {readFromBookmark} from '../../dist/transcripts/following.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {emptyStore} from '../support/agent-store.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {claude} from '../support/transcripts.js';

const sealer = await Sealer.create('a key');
const NAMES = ['a', 'b'];

/** A Claude Code transcript that grows, and what it holds. */
class Source {
  /** The live branch, as `{prompt, answer, after, last}`. */
  live = [];
  present = true;
  #rows = 0;

  constructor(folder, name) {
    Object.assign(this, {name, path: join(folder, `${name}.jsonl`)});
    writeFileSync(this.path, '');
    this.begin();
  }

  begin() {
    const before = this.live.at(-1);
    const prompt = `${this.name} ${this.#rows}`;
    this.live.push({
      prompt,
      answer: '',
      after: before?.prompt,
      last: this.#write(claude.prompt(prompt), before?.last),
    });
  }

  answer() {
    const turn = this.live.at(-1);
    if (!turn.answer)
      turn.last = this.#write(claude.answer((turn.answer = `ack: ${turn.prompt}`)), turn.last);
  }

  rewind(n) {
    this.live.length = 1 + (n % this.live.length);
    this.begin();
  }

  toggle() {
    renameSync(...(this.present ? [this.path, `${this.path}.away`] : [`${this.path}.away`, this.path]));
    this.present = !this.present;
  }

  #write(row, parentUuid = null) {
    const uuid = `${this.name}${this.#rows++}`;
    const line = JSON.stringify({parentUuid, uuid, sessionId: this.name, cwd: '/shop', ...row});
    appendFileSync(this.present ? this.path : `${this.path}.away`, `${line}\n`);
    return uuid;
  }
}

const weighted = Object.entries({
  begin: 5,
  answer: 4,
  rewind: 1,
  toggle: 1,
  catchUp: 6,
  edit: 2,
  delete: 2,
  deleteAll: 1,
  cut: 1,
  wire: 1,
  undo: 2,
  redo: 1,
  restart: 2,
  reopen: 1,
}).map(([name, weight]) => ({
  arbitrary: fc.tuple(fc.constant(name), fc.nat(1), fc.nat(50), fc.nat(50)),
  weight,
}));

test('the ledger rules hold under any order of appends, edits, deletions, undo and restarts', async t => {
  const {agentStore} = await emptyStore(t, 'claude');
  const run = async steps => {
    const folder = scratchFolder(t);
    const sources = NAMES.map(name => new Source(folder, name));
    let [canvas, file] = [newCanvas('0000000a', 'title'), new CanvasFile(folder, '0000000a', sealer)];
    // What must be so, kept apart from the canvas. `user` is replaced at each step, so that undo is a stack of them.
    const imported = new Map();
    const subscribed = new Set(NAMES);
    let [user, undo, redo] = [{edits: {}, deleted: [], rewired: []}, [], []];
    const own = name => [...imported.keys()].filter(prompt => prompt.startsWith(name));
    const allDeleted = name =>
      own(name).length > 0 && own(name).every(prompt => user.deleted.includes(prompt));
    const take = change => ([undo, redo, user] = [[...undo, user], [], {...user, ...change}]);
    const open = name => subscribe(canvas, {conversation: name, agent: 'claude', title: name, cwd: '/shop'});
    const remove = nodes => {
      deleteNodes(
        canvas,
        nodes.map(({id}) => id),
      );
      take({deleted: [...user.deleted, ...nodes.map(({prompt}) => prompt)]});
    };
    for (const name of NAMES) open(name);

    for (const [step, which, n, m] of [['catchUp', 0], ...steps, ['catchUp', 0]]) {
      const source = sources[which];
      const live = liveNodes(canvas);
      const [node, other] = [live[n % live.length], live[m % live.length]];
      const before = structuredClone([...canvas.nodes.values()]);
      const wire = outlineOf(canvas).wires.find(({to}) => to === node?.id);
      if (step in source) source[step](n);
      else if (step === 'catchUp') {
        const readings = new Map();
        for (const ledger of canvas.ledgers) {
          const found = fileSource(join(folder, `${ledger.conversation}.jsonl`));
          readings.set(
            ledger,
            found &&
              (await readFromBookmark({agentStore, source: {...found, id: ledger.conversation}}, ledger)),
          );
        }
        importReadings(canvas, readings);
        for (const {name, present, live: turns} of sources.filter(({name}) => subscribed.has(name))) {
          t.is(canvas.ledgers[NAMES.indexOf(name)].missing, !present);
          for (const turn of present ? turns : []) imported.set(turn.prompt, {...turn});
        }
        const kept = [...canvas.nodes.values()].slice(0, before.length);
        t.deepEqual(
          kept.map(({id, parents}) => [id, parents]),
          before.map(({id, parents}) => [id, parents]),
          'no node moves',
        );
      } else if (step === 'edit' && node && textOf(node).answer !== `edit ${m}`) {
        setText(canvas, node.id, 'answer', `edit ${m}`);
        take({edits: {...user.edits, [node.prompt]: `edit ${m}`}});
      } else if (step === 'delete' && node) remove([node]);
      else if (step === 'deleteAll' && node) remove(live.filter(({prompt}) => prompt[0] === node.prompt[0]));
      else if (step === 'cut' && wire) {
        cutWire(canvas, wire.from, wire.to);
        take({rewired: [...user.rewired, node.prompt]});
      } else if (step === 'wire' && node) {
        try {
          addWire(canvas, other.id, node.id);
          take({rewired: [...user.rewired, node.prompt]});
        } catch (error) {
          t.regex(error.message, /cycle|already/);
        }
      } else if (step === 'undo' && undo.length > 0) {
        undoOrRedo(canvas, 'undo');
        [redo, user] = [[...redo, user], undo.pop()];
      } else if (step === 'redo' && redo.length > 0) {
        undoOrRedo(canvas, 'redo');
        [undo, user] = [[...undo, user], redo.pop()];
      } else if (step === 'reopen' && !allDeleted(source.name)) {
        open(source.name);
        subscribed.add(source.name);
      } else if (step === 'restart') {
        await file.save(canvas);
        file = new CanvasFile(folder, canvas.id, sealer);
        canvas = await file.load();
        t.is(file.damage, undefined);
      }
      for (const name of NAMES.filter(allDeleted)) subscribed.delete(name);

      const nodes = [...canvas.nodes.values()];
      t.deepEqual(nodes.map(({prompt}) => prompt).sort(), [...imported.keys()].sort(), 'each turn once');
      t.deepEqual(
        canvas.ledgers.map(ledger => ledger.subscribed),
        NAMES.map(name => subscribed.has(name)),
      );
      for (const each of nodes) {
        const {prompt, answer, after} = imported.get(each.prompt);
        t.deepEqual(
          [textOf(each).answer, each.unfinished, each.deleted],
          [user.edits[prompt] ?? answer, answer === '', user.deleted.includes(prompt)],
        );
        if (!user.rewired.includes(prompt))
          t.deepEqual(
            each.parents.map(id => canvas.nodes.get(id).prompt),
            after ? [after] : [],
          );
      }
      const {wires, tail} = outlineOf(canvas);
      const order = inLanes(wiredUp(liveNodes(canvas), wires), tail).map(({node: {id}}) => id);
      t.is(order.length, liveNodes(canvas).length);
      t.true(wires.every(({from, to}) => order.indexOf(from) < order.indexOf(to)));
    }
  };
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(...weighted), {minLength: 10, maxLength: 60, size: 'max'}), run),
    {
      seed: 7,
      numRuns: Number(process.env.RUNS ?? 80),
    },
  );
});

test('a turn with no id keeps its node when the turns before it are counted otherwise', t => {
  const canvas = newCanvas('0000000a', 'title');
  const ledger = subscribe(canvas, {conversation: 'a', agent: 'codex', title: 'a', cwd: '/shop'});
  const empty = {id: null, answer: '', conclusion: '', tools: [], subthreads: [], files: [], written: []};
  const read = (...seconds) => {
    const turns = seconds.map((second, at) => ({
      ...empty,
      key: `${at} ${second}`,
      number: at + 1,
      prompt: `at ${second}`,
      time: new Date(second * 1000).toISOString(),
    }));
    importReadings(canvas, new Map([[ledger, {turns, updatedAt: 0}]]));
  };
  read(2, 3);
  read(1, 2, 3, 4);
  t.deepEqual(
    liveNodes(canvas)
      .map(({prompt}) => prompt)
      .sort(),
    ['at 1', 'at 2', 'at 3', 'at 4'],
  );
});
