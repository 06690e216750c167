/** Which settings hold for a client, and telling it of them. */
import type {Preferences, ScreenMessage} from '../../protocol/messages.js';
import type {Settings} from '../../settings/table.js';
import type {Configuration} from '../configuration.js';

const sent = new WeakMap<object, string>();

/** A screen on another machine brings its own keys. */
export const settingsFor = (
  {settings}: Pick<Configuration, 'settings'>,
  {preferences}: {readonly preferences?: Preferences},
): Settings => (preferences ? {...settings, ...preferences} : settings);

/** Sends nothing if the client has these already. */
export function sendSettings(
  {settings, agents}: Configuration,
  client: {send(message: ScreenMessage): void},
): void {
  const message = {type: 'settings' as const, settings, agents: [...agents.keys()]};
  if (JSON.stringify(message) === sent.get(client)) return;
  sent.set(client, JSON.stringify(message));
  client.send(message);
}
