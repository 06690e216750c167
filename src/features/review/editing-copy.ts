/** The editor of a client on another machine works on a copy, which is then written back. */
import {readFile, stat, writeFile} from 'node:fs/promises';
import {sized} from '../../base/amounts.js';
import {Cancelled, Failure} from '../../base/failure.js';
import type {Client} from '../../mux/view/viewer.js';

const MAX_BYTES = 8 * 1024 * 1024;

export async function editCopy(client: Client, {path, line}: {path: string; line: number}): Promise<void> {
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > MAX_BYTES)
    throw new Failure(
      `only a file of at most ${sized(MAX_BYTES)} is fetched for an editor; open ${path} in a pane`,
    );
  const before = await readFile(path);
  const answer = await client.request('edit-copy', {base64: before.toString('base64'), line});
  if (answer === null) throw new Cancelled();
  const edited = Buffer.from(answer, 'base64');
  if (edited.equals(before)) return;
  if (!(await readFile(path)).equals(before))
    throw new Failure(`${path} changed while it was being edited, and is left as it is`);
  // Written in place, it keeps its mode, its owner and its links.
  await writeFile(path, edited);
}
