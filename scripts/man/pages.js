// The man pages: the prose in this folder, with each @NAME@ filled in from the program's own tables.
import * as ATLAS_KEYS from '../../dist/client/atlas/keys.js';
import {readFileSync} from 'node:fs';
import {REVIEW_KEYS} from '../../dist/client/review/keys.js';
import {STATUS_LOOKS} from '../../dist/client/ui/theme.js';
import {prefixBindings} from '../../dist/protocol/bindings.js';
import {COMMAND_GROUPS} from '../../dist/protocol/command-table.js';
import {GLOBAL_OPTIONS} from '../../dist/protocol/commands/definition.js';
import {actionsOf, remarks, spellOption, synopsis} from '../../dist/protocol/help.js';
import {COPY_KEYS} from '../../dist/scrollback/copy-keys.js';
import {layoutSources} from '../../dist/settings/layout-sources.js';
import {defaultSettings, SETTINGS} from '../../dist/settings/table.js';
import {VERSION} from '../../dist/storage/version.js';
import {MAX_DEPTH, MAX_PANES} from '../../dist/workspace/layout-file.js';

function escape(text) {
  const unicode = character => `\\[u${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}]`;
  return text
    .replaceAll('\\', '\\e')
    .replaceAll('-', '\\-')
    .replace(/[^ -~]/gu, unicode);
}

/** Short lines, none of which can be taken for a request. */
const prose = text =>
  text
    .match(/\S.{0,59}(?= |$)/g)
    .map(line => escape(line).replace(/^[.']/, '\\&$&'))
    .join('\n');
const bold = text => `\\fB${escape(text)}\\fR`;
const entry = (term, text) => `.TP\n${term}\n${prose(text)}`;
const each = (table, write) =>
  Object.entries(table)
    .map(([name, value]) => write(name, value))
    .join('\n');
const options = table =>
  each(table, (name, option) => entry(bold(spellOption(name, option)), `${option.summary}.`));

function command(name, {summary, options: own}) {
  const head = entry(`${bold(name)} ${escape(synopsis(name))}`.trim(), `${summary}. ${remarks(name)}`.trim());
  const actions = actionsOf(name).map(([usage, does]) => `${entry(bold(usage), `${does}.`)}\n`);
  return own ? `${head}\n.RS\n${actions.join('')}${options(own)}\n.RE` : head;
}

function setting(name, {summary, choices, default: byDefault}) {
  const values = choices && typeof byDefault === 'string' ? ` One of ${choices.join(', ')}.` : '';
  return entry(`${bold(name)} (default ${escape(JSON.stringify(byDefault))})`, summary + values);
}

const keyList = keys => keys.map(bold).join(' ') || 'none';

const PARTS = {
  VERSION,
  MAX_PANES,
  MAX_DEPTH,
  OPTIONS: options(GLOBAL_OPTIONS),
  COMMANDS: each(COMMAND_GROUPS, (title, commands) => `.SS ${title}\n${each(commands, command)}`),
  KEYS: prefixBindings(defaultSettings())
    .map(({key, command, summary}) => entry(bold(key), `${summary} (${command}).`))
    .join('\n'),
  COPY_KEYS: each(COPY_KEYS, (_, {does, vi, emacs}) =>
    entry(`vi: ${keyList(vi)}; emacs: ${keyList(emacs)}`, `${does}.`),
  ),
  ...Object.fromEntries(
    Object.entries({...ATLAS_KEYS, REVIEW_KEYS}).map(([view, table]) => [
      view,
      each(table, (_, {keys, does}) => entry(keyList(keys), `${does}.`)),
    ]),
  ),
  MARKS: Object.entries(STATUS_LOOKS)
    .filter(([, {mark}]) => mark)
    .map(([status, {mark, words}]) => entry(bold(mark), status === words ? status : `${status} (${words})`))
    .join('\n'),
  SETTINGS: each(SETTINGS, setting),
  PRESETS: escape(
    layoutSources('/dev/null', '/dev/null')
      .map(({name}) => name)
      .join(', '),
  ),
};

/** mandoc wants lines of text under 80 bytes. A term stays whole, since .TP takes one line for it. */
const fold = page => page.replace(/^(?<!\.TP\n)(?=[^.].{78})(.{1,70}) /gm, '$1\n');

export const PAGES = ['reprise.1', 'reprise.5'].map(name => ({
  file: new URL(`../../man/${name}`, import.meta.url),
  text: fold(
    readFileSync(new URL(`${name}.in`, import.meta.url), 'utf8').replace(
      /@([A-Z_]+)@/g,
      (_, part) => PARTS[part],
    ),
  ),
}));
