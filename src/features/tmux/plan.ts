/** Works out what an import changes in the settings. A binding that already works as the file says is left alone. */
import type {Environment} from '../../base/environment.js';
import {oneName} from '../../base/input.js';
import {prefixBindings} from '../../protocol/bindings.js';
import {copyAction, type CopyAction} from '../../scrollback/copy-keys.js';
import type {Change} from '../../settings/config-file.js';
import {type SettingName, type Settings} from '../../settings/table.js';
import {Skip} from './commands.js';
import {SYSTEM_FILE, userFiles} from './files.js';
import {settingsOf} from './options.js';
import {attempt, type Bound, type Reading} from './reading.js';
import {translate} from './translation.js';

export interface Plan {
  /** `note` says how a binding differs from tmux's. */
  changes: (Change & {note?: string})[];
  after: Settings;
}

/** Reprise's default keys that tmux has for the same purpose. Unbinding any other in tmux says nothing about Reprise's. */
const SHARED_KEYS =
  /^([cxdzirwsnplLoq%"&[\]:?,.$;{}!~\d]|PageUp|Space|[CM]-o|M-[1-5]|([CM]-)?(Left|Right|Up|Down))$/;

/** What copy mode is usually told to do, which Reprise's own keys may do already. */
const COPY_COMMANDS: readonly [RegExp, CopyAction][] = [
  [/^begin-selection$/, 'select'],
  [/^select-line$/, 'selectLines'],
  [/^rectangle-toggle$/, 'rectangle'],
  [/^copy-selection(-and-cancel)?$/, 'copy'],
  [/^cancel$/, 'leave'],
];

/** Only the two tables have bindings here. A key of copy mode is taken if it does the same already. */
function checkOtherTable({table, key, commands}: Bound, rootKeys: Settings['rootKeys']): void {
  if (!/copy/.test(table)) throw new Skip('Reprise has no further key tables');
  const [first, second] = commands ?? [];
  const words = second ? '' : (first?.words.filter(word => typeof word === 'string').join(' ') ?? '');
  const [, action] = COPY_COMMANDS.find(([name]) => name.test(words.replace(/^-X /, ''))) ?? [];
  if (action && copyAction(table.includes('vi') ? 'vi' : 'emacs', key) === action) return;
  // Keys that need no prefix work in copy mode too.
  if (/select-pane|pane_at_/.test(`${first?.name ?? ''} ${words}`) && rootKeys[key]?.includes('select-pane'))
    return;
  throw new Skip("copy mode's keys cannot be changed");
}

interface Translated extends Bound {
  /** It is null for a key that is unbound, and undefined for one whose binding is skipped. */
  command: string | null | undefined;
  note?: string;
}

/** The last binding of each key. It sets the base index in `taken` if a binding counts on tmux's default of 0. */
function translated(reading: Reading, taken: Partial<Settings>, env: Environment): Translated[] {
  const base = Number(reading.options.findLast(({name}) => name === 'base-index')?.value ?? 0);
  const last = new Map<string, Translated>();
  for (const bound of reading.bound.filter(({table}) => table === 'prefix' || table === 'root')) {
    const {line, table, key, commands} = bound;
    const notes = new Set<string>();
    const command =
      commands &&
      attempt(line, () =>
        translate(commands, {
          known: reading.known,
          usualFiles: [SYSTEM_FILE, ...userFiles(env)],
          useTmuxNumbers() {
            if (base !== 0 && base !== 1) throw new Skip('it counts windows from another base index');
            taken.baseIndex = base;
          },
          note: text => notes.add(text),
        }),
      );
    last.set(`${table} ${oneName(key)}`, {...bound, command, note: [...notes].join(', ') || undefined});
  }
  return [...last.values()];
}

export function planImport(reading: Reading, before: Settings, env: Environment): Plan {
  const taken = settingsOf(reading, env);
  const bindings = translated(reading, taken, env);
  const after = {...structuredClone(before), ...taken};
  const changes: Plan['changes'] = (Object.keys(taken) as SettingName[])
    .filter(name => after[name] !== before[name])
    .map(name => ({name, value: after[name]}));
  const change = (
    name: 'keys' | 'repeatKeys' | 'rootKeys',
    key: string,
    value: string | null,
    note?: string,
  ): void => {
    // An entry that names the same byte in another way, as C-i does Tab, might win over the new one.
    const tables = name === 'rootKeys' ? [after.rootKeys] : [after.keys, after.repeatKeys];
    const spelled = tables.flatMap(Object.keys).find(each => oneName(each) === oneName(key)) ?? key;
    if (name === 'repeatKeys') Reflect.deleteProperty(after.keys, spelled);
    after[name][spelled] = value;
    changes.push({name, key: spelled, value, note});
  };

  const inForce = new Map(prefixBindings(after).map(binding => [oneName(binding.key), binding]));
  const defaults = new Map(
    prefixBindings({...after, keys: {}, repeatKeys: {}}).map(({key, command}) => [key, command]),
  );
  const unbind = (key: string): void => {
    const {command} = inForce.get(key) ?? {};
    // What the user has bound in Reprise is not tmux's to take away.
    if (command && command === defaults.get(key) && (SHARED_KEYS.test(key) || key === after.prefix))
      change('keys', key, null);
  };
  const mentioned = new Set<string>();
  for (const {table, key, command, repeats, note} of bindings) {
    const now = inForce.get(oneName(key));
    if (table === 'root') {
      const [, bound] = Object.entries(after.rootKeys).find(([each]) => oneName(each) === oneName(key)) ?? [];
      if (command && bound !== command) change('rootKeys', key, command, note);
    } else if (command === null) unbind(key);
    else if (command && (now?.command !== command || now.repeats !== repeats))
      change(repeats ? 'repeatKeys' : 'keys', key, command, note);
    if (table === 'prefix' && command !== undefined) mentioned.add(key);
  }
  if (reading.cleared) for (const key of defaults.keys()) if (!mentioned.has(key)) unbind(key);

  for (const bound of reading.bound)
    if (bound.table !== 'prefix' && bound.table !== 'root')
      attempt(bound.line, () => checkOtherTable(bound, after.rootKeys));
  return {changes, after};
}
