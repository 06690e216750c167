import {existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';

/** It takes one step, since tests or a server may be running from the folder. */
export function replaceFile(path, content, mode = 0o644) {
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), {recursive: true});
  writeFileSync(draft, content, {mode});
  renameSync(draft, path);
}

/** Makes a folder hold `files`, a map from path to text, and no other script. Only what changed is replaced. */
export function syncFolder(folder, files) {
  for (const [path, text] of files)
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text)
      replaceFile(path, text, text.startsWith('#!') ? 0o755 : 0o644);
  for (const name of readdirSync(folder, {recursive: true}))
    if (name.endsWith('.js') && !files.has(join(folder, name))) rmSync(join(folder, name), {force: true});
}
