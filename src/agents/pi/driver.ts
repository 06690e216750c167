/** pi has no modes. It records each change of model at once and restores it by itself, but a flag overrules that. */
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {followRows} from '../following.js';
import {providerKeysIn, variablesNamedIn} from '../named-variables.js';
import {changesInTranscript} from '../setup-rows.js';
import type {DatedChange, SetupChange} from '../setup.js';
import {unfinishedIn} from '../tool-calls.js';
import {type Entry, eventsOf} from './entries.js';
import {factsOf} from './usage.js';

function changeOf({type, provider, modelId, thinkingLevel}: Entry): SetupChange | undefined {
  if (type === 'model_change' && provider && modelId)
    return {set: {model: ['--provider', provider, '--model', modelId]}};
  return type === 'thinking_level_change' && thinkingLevel
    ? {set: {effort: ['--thinking', thinkingLevel]}}
    : undefined;
}

/** pi hands `--api-key` to the provider that it is launched with, so the key must not follow a change to another. */
function withoutForeignKey(changes: DatedChange[], options: readonly string[]): DatedChange[] {
  const providerIn = (words: readonly string[] = []): string | undefined =>
    words.includes('--provider') ? words[words.indexOf('--provider') + 1] : undefined;
  let owner = providerIn(options);
  return changes.map(change => {
    const provider = providerIn(change.set?.['model']);
    owner ??= provider;
    return provider === undefined || provider === owner ? change : {...change, set: {...change.set, key: []}};
  });
}

export const driver: Driver = {
  restoresSetup: true,
  /** Reprise's extension in hooks/ reports each switch. */
  seesEverySwitch: true,
  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsOf),
  follow: (id, store) => followRows(id, store, () => ({eventsOf, factsOf})),

  setupSince: async (id, store, {since, options}) =>
    withoutForeignKey(await changesInTranscript(id, store, since, changeOf), options),

  variables: async ({home, env}) => [
    ...providerKeysIn(env),
    ...(await variablesNamedIn([join(home, 'models.json')], /(?<!\$)\$\{?([A-Z_][A-Z\d_]*)/g)),
  ],
};
