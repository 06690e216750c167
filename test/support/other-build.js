// A second installation beside the one under test, as after an upgrade.
import {copyFileSync, cpSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {dirname, join, relative} from 'node:path';
import {fileURLToPath} from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A patch for `otherBuild`. */
export const otherProtocol = text => text.replace(/PROTOCOL = \d+/g, 'PROTOCOL = 99');

/**
 * Its version is 9.9.9. Each patch takes the text and path of each of its scripts, and returns the text. One that
 * changes nothing is an error, since the code that it looks for has been reworded. Returns the command that runs it.
 */
export function otherBuild(box, ...patches) {
  const root = join(box.root, 'other');
  for (const name of ['hooks', 'layouts', 'agents.json'])
    cpSync(join(ROOT, name), join(root, name), {recursive: true});
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  writeFileSync(
    join(root, 'package.json'),
    JSON.stringify({...JSON.parse(readFileSync(join(ROOT, 'package.json'))), version: '9.9.9'}),
  );
  const unused = new Set(patches);
  for (const source of box.files(join(ROOT, 'dist'))) {
    const path = join(root, relative(ROOT, source));
    mkdirSync(dirname(path), {recursive: true});
    // The bytecode of a script that is patched no longer fits it, and must be passed over.
    if (source.endsWith('.cache')) {
      copyFileSync(source, path);
      continue;
    }
    let text = readFileSync(source, 'utf8');
    for (const patch of patches) {
      const patched = patch(text, path);
      if (patched !== text) unused.delete(patch);
      text = patched;
    }
    writeFileSync(path, text, {mode: statSync(source).mode});
  }
  if (unused.size > 0) throw new Error(`A patch changes nothing in the build: ${[...unused].join('\n')}`);
  return join(root, 'dist/cli.js');
}
