import {randomBytes} from 'node:crypto';
import {existsSync} from 'node:fs';
import {readFile} from 'node:fs/promises';
import {dirname} from 'node:path';
import {codeOf, Failure} from '../base/failure.js';
import {writeDurably} from './durable-file.js';
import {makePrivateFolder} from './paths.js';

/** An existing file is never replaced. */
export async function writeKey(path: string, secret: string): Promise<void> {
  makePrivateFolder(dirname(path));
  await writeDurably(path, `${secret}\n`, {exclusive: true}).catch((error: unknown) => {
    // The server of another data folder made the key file first.
    if (codeOf(error) !== 'EEXIST') throw error;
  });
}

/** Reads the secret, making it on first use. */
export async function readOrMakeKey(path: string): Promise<string> {
  if (!existsSync(path)) await writeKey(path, randomBytes(32).toString('base64'));
  const secret = await readFile(path, 'utf8');
  if (secret.trim() === '')
    throw new Failure(`${path} is empty; put the key back, or remove the file to get a new one`);
  return secret;
}
