import {readdirSync, readFileSync, statSync, writeFileSync} from 'node:fs';
import {CanvasFile} from '../../dist/features/atlas/canvas-file.js';
import {liveNodes, newCanvas, textOf} from '../../dist/features/atlas/canvas.js';
import {addOwnNode, setText} from '../../dist/features/atlas/edits.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const sealer = await Sealer.create('a key');
const ID = '0000000a';
const prompts = canvas => liveNodes(canvas).map(node => textOf(node).prompt);

/** A save for each note. `ends` is the file's length after each. */
async function saved(t, notes) {
  const folder = scratchFolder(t);
  const [canvas, file, ends] = [newCanvas(ID, 'title'), new CanvasFile(folder, ID, sealer), []];
  for (const prompt of notes) {
    addOwnNode(canvas, {kind: 'note', cwd: '/', prompt}, {});
    await file.save(canvas);
    ends.push(statSync(file.path).size);
  }
  return {folder, canvas, file, ends, again: (key = sealer) => new CanvasFile(folder, ID, key)};
}

test('a save that is cut short anywhere loses only itself, and the next save works', async t => {
  const {file, ends, again} = await saved(t, ['one', 'two']);
  const whole = readFileSync(file.path);
  for (let length = ends[0]; length < ends[1] - 2; length += 53) {
    writeFileSync(file.path, whole.subarray(0, length));
    const reopened = again();
    const canvas = await reopened.load();
    t.deepEqual([prompts(canvas), reopened.damage], [['one'], undefined]);
    addOwnNode(canvas, {kind: 'note', cwd: '/', prompt: 'three'}, {});
    await reopened.save(canvas);
    t.deepEqual(prompts(await again().load()), ['one', 'three']);
  }
});

test('an altered record costs only its node, and the file is kept', async t => {
  const {folder, file, ends, again} = await saved(t, ['one', 'two', 'three']);
  const bytes = readFileSync(file.path);
  bytes.write('####', ends[0] + 50);
  writeFileSync(file.path, bytes);
  const reopened = again();
  t.deepEqual(prompts(await reopened.load()), ['one', 'three']);
  t.regex(reopened.damage, /was damaged; it is kept as/);
  t.deepEqual(readFileSync(`${folder}/${readdirSync(folder).find(name => name.includes('damaged'))}`), bytes);
});

test('another key, or a newer format, is refused', async t => {
  const {file, again} = await saved(t, ['one']);
  await t.throwsAsync(again(await Sealer.create('another')).load(), {message: /under another key/});
  writeFileSync(file.path, readFileSync(file.path, 'utf8').replace('canvas 1', 'canvas 2'));
  await t.throwsAsync(again().head(), {message: /newer Reprise/});
});

test('the file does not grow with the number of edits', async t => {
  const {canvas, file, again} = await saved(t, ['one']);
  for (let edit = 0; edit < 30; edit++) {
    setText(canvas, 'n1', 'prompt', `${edit}`.padEnd(300_000));
    await file.save(canvas);
  }
  t.true(statSync(file.path).size < 12e6);
  t.deepEqual(prompts(await again().load()), prompts(canvas));
});
