/** config.json. A setting may be written nested, `{"colors": {"accent": …}}`, or whole, `{"colors.accent": …}`. */
import {mkdirSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {applyEdits, modify} from 'jsonc-parser';
import * as v from 'valibot';
import {Failure, messageOf} from '../base/failure.js';
import {keyName, parseKey} from '../base/input.js';
import {didYouMean} from '../base/nearest.js';
import {canonical} from '../platform/paths.js';
import {writeDurably} from '../storage/durable-file.js';
import {JsonFile, type JsonPath, readText} from './json-file.js';
import {
  type Bindings,
  defaultSettings,
  holdsBindings,
  isSettingName,
  keySchema,
  type Setting,
  SETTING_NAMES,
  type SettingName,
  type Settings,
  SETTINGS,
} from './table.js';

export interface Config {
  /** The defaults, overlaid with every setting that is valid. */
  settings: Settings;
  /** Only the first mistake in the file is reported. */
  problem: string | undefined;
  /** What is wrong with each binding that was left out. The rest of the file applies without them. */
  skipped: string[];
}

/** Throws if a binding's command line is wrong. */
export type CheckCommand = (line: string) => unknown;

export const configFile = (configDir: string): string => join(configDir, 'config.json');

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function* entriesIn(object: Record<string, unknown>, parent: JsonPath = []): Generator<[JsonPath, unknown]> {
  for (const [key, value] of Object.entries(object)) {
    const path = [...parent, key];
    const isGroup =
      isObject(value) && parent.length === 0 && !isSettingName(key) && Object.keys(value).length > 0;
    if (isGroup) yield* entriesIn(value, path);
    else if (
      key !== '$schema' &&
      !(isObject(value) && SETTING_NAMES.some(name => name.startsWith(`${key}.`)))
    )
      yield [path, value];
  }
}

function parseConfig(file: JsonFile, checkCommand: CheckCommand): Config {
  const settings = defaultSettings();
  const seen = new Set<string>();
  const skipped: string[] = [];
  let problem = file.syntaxError?.message;
  const value = file.value === undefined ? {} : file.value;
  if (!isObject(value))
    return {
      settings,
      skipped,
      problem: problem ?? file.mistake([], 'expected settings between { and }').message,
    };
  for (const [path, given] of entriesIn(value)) {
    const name = path.join('.');
    try {
      if (!isSettingName(name))
        throw file.mistake(path, `unknown setting "${name}"${didYouMean(name, SETTING_NAMES)}`);
      if (seen.has(name)) throw file.mistake(path, `"${name}" is given twice; keep one`);
      seen.add(name);
      if (holdsBindings(name) && isObject(given)) {
        const {bindings, mistakes} = readBindings(file, name, given, checkCommand);
        Object.assign(settings, {[name]: bindings});
        skipped.push(...mistakes);
        continue;
      }
      const {schema, choices}: Setting<unknown> = SETTINGS[name];
      // A choice such as "256" may be written as a number too.
      const isText = typeof given === 'number' && typeof choices?.[0] === 'string';
      const checked = file.check(schema, isText ? String(given) : given, path);
      Object.assign(settings, {[name]: checked});
    } catch (error) {
      problem ??= messageOf(error);
    }
  }
  return {settings, problem, skipped};
}

function oneSpelling(spelling: string): string {
  const key = parseKey(spelling);
  return key ? keyName(key) : spelling;
}

/** Returns the key in its one spelling, and its line. */
function checkedBinding(
  spelling: string,
  line: unknown,
  checkCommand: CheckCommand,
): [string, string | null] {
  const key = v.parse(keySchema, spelling);
  if (typeof line === 'string') checkCommand(line);
  else if (line !== null) throw new Failure('expected a command in double quotes, or null');
  return [key, line];
}

function readBindings(
  file: JsonFile,
  name: SettingName,
  given: Record<string, unknown>,
  checkCommand: CheckCommand,
): {bindings: Bindings; mistakes: string[]} {
  const bindings: Bindings = {};
  const mistakes: string[] = [];
  for (const [spelling, value] of Object.entries(given)) {
    try {
      const [key, line] = checkedBinding(spelling, value, checkCommand);
      if (key in bindings) throw new Failure(`${key} is given twice; keep one`);
      bindings[key] = line;
    } catch (error) {
      const mistake = `skipped "${spelling}" in ${name}: ${messageOf(error)}`;
      mistakes.push(file.mistake([name, spelling], mistake).message);
    }
  }
  return {bindings, mistakes};
}

export function readConfig(configDir: string, checkCommand: CheckCommand): Config {
  const path = configFile(configDir);
  try {
    return parseConfig(new JsonFile(path, readText(path) ?? ''), checkCommand);
  } catch (error) {
    return {settings: defaultSettings(), problem: messageOf(error), skipped: []};
  }
}

export interface Change {
  name: SettingName;
  /** With a key, only that entry of a setting that holds bindings is changed. */
  key?: string;
  value: unknown;
}

/** `keys` and `repeatKeys` both follow the prefix, so binding a key in one removes it from the other. */
const OTHER_TABLE: Partial<Record<SettingName, SettingName>> = {keys: 'repeatKeys', repeatKeys: 'keys'};

/** How the file spells a key that it binds. */
function spellingIn({value}: JsonFile, name: SettingName, key: string): string | undefined {
  const bound = isObject(value) && value[name];
  return Object.keys(bound || {}).find(given => oneSpelling(given) === oneSpelling(key));
}

function withChange(before: string, {name, key, value}: Change): string {
  const file = new JsonFile('', before);
  const place = isObject(file.value) && name in file.value ? [name] : name.split('.');
  if (key !== undefined) place.push(spellingIn(file, name, key) ?? key);
  // jsonc-parser throws if it is asked to remove something from a group that is not there.
  if (value === undefined && place.length > 1 && !(isObject(file.value) && String(place[0]) in file.value))
    return before;
  const eol = before.includes('\r\n') ? '\r\n' : '\n';
  const indent = /^[ \t]+(?=")/m.exec(before)?.[0] ?? '  ';
  const formattingOptions = {eol, insertSpaces: !indent.startsWith('\t'), tabSize: indent.length};
  const text = file.value === undefined ? `${before.replace(/[^\n]$/, `$&${eol}`)}{}${eol}` : before;
  // A new setting is inserted first, so that it cannot come between the last one and its trailing comment.
  const options = {formattingOptions, getInsertionIndex: () => 0};
  const after = applyEdits(text, modify(text, place, value, options));
  const other = OTHER_TABLE[name];
  const replaced = other && key !== undefined && value !== undefined && spellingIn(file, other, key);
  return replaced ? applyEdits(after, modify(after, [other, replaced], undefined, options)) : after;
}

/** Changes settings where they stand, and leaves comments and layout as they are. One wrong value writes nothing. */
export async function editConfig(
  configDir: string,
  changes: readonly Change[],
  checkCommand: CheckCommand,
): Promise<void> {
  const path = configFile(configDir);
  const before = readText(path) ?? '';
  const {problem} = parseConfig(new JsonFile(path, before), checkCommand);
  if (problem) throw new Failure(`${problem} (mend this first)`);

  let after = before;
  // Each new setting goes to the top, so they end up in the order given.
  for (const [index, change] of changes.toReversed().entries()) {
    const {key, value} = change;
    try {
      if (key !== undefined && value !== undefined) checkedBinding(key, value, checkCommand);
    } catch (error) {
      throw new Failure(messageOf(error));
    }
    // Every change parses the whole file, and an import may have hundreds.
    if (index > 0) await nextTurn();
    after = withChange(after, change);
  }
  if (after === before) return;
  const refusal = parseConfig(new JsonFile('', after), checkCommand).problem;
  if (refusal) throw new Failure(refusal.replace(/^:\d+:\d+: /, ''));

  // A config.json that is a link into someone's dotfiles stays a link.
  const target = canonical(path);
  mkdirSync(dirname(target), {recursive: true, mode: 0o700});
  await writeDurably(target, after, {mode: statSync(target, {throwIfNoEntry: false})?.mode});
}
