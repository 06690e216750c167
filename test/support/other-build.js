// A second installation beside the one under test, as after an upgrade.
import {cpSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Its version is 9.9.9. `change` takes and returns the text of each of its scripts. Returns the command that runs it. */
export function otherBuild(box, change = text => text) {
  const root = join(box.root, 'other');
  for (const name of ['dist', 'hooks', 'layouts', 'agents.json'])
    cpSync(join(ROOT, name), join(root, name), {recursive: true});
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  writeFileSync(
    join(root, 'package.json'),
    JSON.stringify({...JSON.parse(readFileSync(join(ROOT, 'package.json'))), version: '9.9.9'}),
  );
  for (const path of box.files(join(root, 'dist')))
    writeFileSync(path, change(readFileSync(path, 'utf8'), path));
  return join(root, 'dist/cli.js');
}
