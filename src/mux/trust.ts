/** What a project's own file would run is shown first, and runs only once the user has trusted that very text. */
import {createHash} from 'node:crypto';
import type {Store} from './store.js';
import type {Client} from './view/viewer.js';

export interface TrustRequest {
  /** The trust is stored under this. */
  key: string;
  /** The whole of the file. */
  text: string;
  /** `hasChanged` says that another text was trusted before. */
  question: (hasChanged: boolean) => string;
  commands: string[];
  /** The user gave --trust. */
  isGiven: boolean;
}

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export function trust(store: Store, key: string, text: string): void {
  store.update(store.state, {trusted: {...store.state.trusted, [key]: hashOf(text)}});
}

export async function askTrust(
  store: Store,
  client: Client,
  {key, text, question, commands, isGiven}: TrustRequest,
): Promise<boolean> {
  if (commands.length === 0 || store.state.trusted[key] === hashOf(text)) return true;
  const asked = {question: question(key in store.state.trusted), details: commands};
  if (!isGiven && !(client.caller.interactive && (await client.request('confirm', asked)))) return false;
  trust(store, key, text);
  return true;
}
