/** An agent's settings may name the variables that hold a provider's address or key. */
import {readEnd} from './file-ends.js';

/** For an agent that offers every provider whose key it finds, of which there are too many to list. */
export const providerKeysIn = (env: Readonly<Record<string, string>>): string[] =>
  Object.keys(env).filter(name => name.endsWith('_API_KEY'));

/** What the first group of `pattern` matches in the files. They are searched as text, since they may hold comments. */
export async function variablesNamedIn(paths: readonly string[], pattern: RegExp): Promise<string[]> {
  const texts = await Promise.all(paths.map(readEnd));
  return texts.flatMap(text => Array.from(text.matchAll(pattern), ([, name = '']) => name));
}
