/** An agent's settings may name the variables that hold a provider's address or key. */
import {readEnd} from './file-ends.js';

/** Some agents offer every provider whose key they find, and there are too many of those keys to list. */
export const providerKeysIn = (env: Readonly<Record<string, string>>): string[] =>
  Object.keys(env).filter(name => name.endsWith('_API_KEY'));

/** Returns what the first group of `pattern` matches. The files are searched as text, since they may hold comments. */
export async function variablesNamedIn(paths: readonly string[], pattern: RegExp): Promise<string[]> {
  const texts = await Promise.all(paths.map(readEnd));
  return texts.flatMap(text => Array.from(text.matchAll(pattern), ([, name = '']) => name));
}
