/** tmux's options that have a setting of Reprise's for an equal. */
import {quote} from 'shlex';
import type {Environment} from '../../base/environment.js';
import {findProgram} from '../../platform/paths.js';
import {isInteractiveShell} from '../../platform/processes.js';
import type {Settings} from '../../settings/table.js';
import {keyOf, Skip} from './commands.js';
import {shellText} from './form.js';
import {isNavigatorOption} from './navigator.js';
import {attempt, type Reading} from './reading.js';

type Taken = Partial<Settings>;

function oneOf<Value>(value: string, meanings: Readonly<Record<string, Value>>): Value {
  const [, meaning] = Object.entries(meanings).find(([word]) => word === value.toLowerCase()) ?? [];
  if (meaning === undefined) throw new Skip(`Reprise takes ${Object.keys(meanings).join(' or ')} for it`);
  return meaning;
}

/** Returns null for the user's own shell, which is what Reprise starts anyway. */
function shellOf([name = '', ...args]: string[], env: Environment): string | null {
  const file = findProgram(name, env);
  if (!isInteractiveShell([name, ...args])) throw new Skip('it is more than the name of a shell');
  if (!file) throw new Skip(`there is no program ${name}`);
  return file === env['SHELL'] ? null : [name, ...args].map(quote).join(' ');
}

const OPTIONS = new Map<string, (value: string, env: Environment) => Taken>([
  ['prefix', value => ({prefix: keyOf(value)})],
  ['prefix2', value => ({prefix2: value.toLowerCase() === 'none' ? null : keyOf(value)})],
  [
    'mouse',
    value => ({mouse: oneOf(value, {on: true, off: false, yes: true, no: false, 1: true, 0: false})}),
  ],
  ['mode-keys', value => ({'copyMode.keys': oneOf(value, {vi: 'vi', emacs: 'emacs'} as const)})],
  ['base-index', value => ({baseIndex: oneOf(value, {0: 0, 1: 1} as const)})],
  ['copy-command', value => ({'copyMode.command': shellText(value) || null})],
  // tmux starts it as a login shell, unless there is a default-command.
  ['default-shell', (value, env) => ({shell: shellOf([value, '-l'], env)})],
  [
    'default-command',
    (value, env) => (value ? {shell: shellOf(value.replace(/^exec /, '').split(/ +/), env)} : {}),
  ],
]);

function whyNot(name: string): string {
  if (name.startsWith('@')) return "tmux's plugins do not run here";
  if (name === 'history-limit') return 'history is limited by size, in scrollback.limitMB';
  if (
    /^(escape-time|default-terminal|terminal-|focus-events|renumber-windows|xterm-keys|extended-keys)/.test(
      name,
    )
  )
    return 'Reprise needs no setting for it';
  return /status|border|-(style|fg|bg|attr|colour)$/.test(name)
    ? 'Reprise has its own look, and the colors settings'
    : 'Reprise has no such setting';
}

/** The settings that a file's options come to. The last of each option counts. */
export function settingsOf({options}: Reading, env: Environment): Taken {
  const byOption = new Map<string, Taken>();
  for (const {line, name, value} of options)
    attempt(line, () => {
      const take = OPTIONS.get(name);
      if (isNavigatorOption(name)) return;
      if (!take) throw new Skip(whyNot(name));
      byOption.delete(name);
      // A switch with no value is toggled, and the mouse starts off.
      if (value === undefined && name !== 'mouse') throw new Skip('it gives no value');
      if (value !== null) byOption.set(name, take(value ?? 'on', env));
    });
  return [...OPTIONS.keys()].reduce<Taken>((all, name) => ({...all, ...byOption.get(name)}), {});
}
