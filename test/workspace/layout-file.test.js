import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname} from 'node:path';
import {JsonFile, readText} from '../../dist/settings/json-file.js';
import {layoutSources, projectLayoutFile, userLayoutFile} from '../../dist/settings/layout-sources.js';
import {fromTree, parseLayout, toTree} from '../../dist/workspace/layout-file.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const parse = text => parseLayout(new JsonFile('layout.json', text), ['claude', 'codex']);

test('a layout gives a tree with its sizes, and each pane the folders round it', t => {
  const {tabs} = parse(`// mine\r\n{"tabs": [{"name": "api", "icon": "🚀", "cwd": "api", "panes": [
    {"agent": "claude", "args": ["--model", "opus"], "size": 2},
    {"split": "column", "panes": [{"panes": [{}]}, {"command": "make", "cwd": "web"},]},
  ]}]}`);
  t.like(tabs[0], {name: 'api', icon: '🚀'});
  const tree = toTree(
    tabs[0],
    (pane, folders) => `${pane.agent ?? pane.command ?? 'shell'} in ${folders.join('/')}`,
  );
  const column = {
    direction: 'column',
    children: [
      {size: 1, tree: 'shell in api'},
      {size: 1, tree: 'make in api/web'},
    ],
  };
  t.deepEqual(tree, {
    direction: 'row',
    children: [
      {size: 2, tree: 'claude in api'},
      {size: 1, tree: column},
    ],
  });

  const saved = JSON.stringify({tabs: [fromTree(tree, command => ({command}))]});
  t.deepEqual(
    toTree(parse(saved).tabs[0], ({command}) => command),
    tree,
  );
});

const MISTAKES = [
  ['', '1:1: "tabs" is missing'],
  ['[{"agent": "claude"}]', '1:1: expected an object, not a list'],
  ['{"tab": [{}]}', '1:2: unknown key "tab"; did you mean "tabs"?'],
  ['{"tabs": []}', '1:2: tabs: list at least one tab'],
  ['{"tabs": ["claude"]}', '1:11: tabs: expected an object, not "claude"'],
  ['{"tabs": [{"panes": [[]]}]}', '1:22: panes: expected an object, not a list'],
  [
    '{"tabs": [{"panes": [{},\n  {"comand": "make"}]}]}',
    '2:4: unknown key "comand"; did you mean "command"?',
  ],
  ['{"tabs": [{"agent": "Claude"}]}', '1:12: unknown agent "Claude"; did you mean "claude"?'],
  ['{"tabs": [{"agent": "claude", "args": "-c"}]}', '1:31: args: expected a list, not "-c"'],
  ['{"tabs": [{"command": ["npm", "test"]}]}', '1:12: command: expected text in double quotes, not a list'],
  ['{"tabs": [{"agent": "claude", "command": "make"}]}', '1:31: give "agent" or "command", not both'],
  [
    '{"tabs": [{"split": "vertical", "panes": [{}]}]}',
    '1:12: split: expected one of row, column, not "vertical"',
  ],
  ['{"tabs": [{"split": "row"}]}', '1:12: "split" needs "panes"'],
  ['{"tabs": [{"size": "50%"}]}', '1:12: size: expected a number, not "50%"'],
  ['{"tabs": [{"size": 0}]}', '1:12: size: expected a number above 0'],
  ['{"tabs": [{"cwd": "a\\u0000"}]}', '1:12: cwd: text cannot hold a NUL character'],
];

test('a mistake names the file, the place and the way out', t => {
  t.deepEqual(
    MISTAKES.map(([text]) => t.throws(() => parse(text)).message),
    MISTAKES.map(([, message]) => `layout.json:${message}`),
  );
});

test('a layout too deep or too large is refused', t => {
  t.throws(() => parse(`{"tabs": [${'{"panes": ['.repeat(99)}{}${']}'.repeat(99)}]}`), {
    message: /nested more than 16 deep/,
  });
  t.throws(() => parse(JSON.stringify({tabs: Array(1001).fill({})})), {message: /more than 1000 panes/});
});

test("every preset is valid, and the user's layout of the same name replaces it", t => {
  const [configDir, project] = [scratchFolder(t), scratchFolder(t)];
  for (const {path} of layoutSources(configDir, project)) t.notThrows(() => parse(readText(path)));
  for (const path of [userLayoutFile(configDir, 'pair'), projectLayoutFile(project)]) {
    mkdirSync(dirname(path));
    writeFileSync(path, '');
  }
  const sources = Object.fromEntries(
    layoutSources(configDir, project).map(({name, source}) => [name, source]),
  );
  t.like(sources, {solo: 'preset', grid: 'preset', pair: 'user', project: 'project'});
});
