import test from 'ava';
import {authorOf, authorsOf} from '../../dist/features/checkpoints/authorship.js';

const edit = {kind: 'edit', from: 2000, to: 2100, paths: ['a']};
const command = {kind: 'command', from: 4000, to: 6000, paths: []};
const opaque = {kind: 'opaque', from: 7000, to: 8000, paths: []};
const slow = {...command, to: 9000, background: 'subagent'};
const writing = (...written) => ({tools: [{...slow, written}]});

for (const [title, seen, evidence, author] of [
  ['a file that an edit names', {path: 'a', at: 2050}, {}, 'named'],
  ['the same file, saved by hand after that edit', {path: 'a', at: 3000}, {}, 'both'],
  ['another file, saved during that edit', {at: 2050}, {}, 'other'],
  ['a file saved between two calls', {at: 3000}, {}, 'other'],
  ['a file changed during a command', {at: 5000}, {}, 'probable'],
  ['the same while another agent worked', {at: 5000}, {otherAgents: [{from: 0, to: 5500}]}, 'unclear'],
  ['the same while the command waited for approval', {at: 4500}, {waits: [{from: 4100, to: 5800}]}, 'other'],
  ['a file changed during a tool of an unknown kind', {at: 7500}, {}, 'unclear'],
  ['a file deleted at some time after a command began', {at: 6500, exact: false}, {}, 'unclear'],
  [
    'a file changed by a command whose time is not known',
    {at: 5000},
    {tools: [{...command, from: 0}]},
    'unclear',
  ],
  ['a file changed early in a background command', {at: 5000}, writing(), 'unclear'],
  ['a file changed as that command ends', {at: 8900}, writing('/tmp/log'), 'probable'],
  ['a file in a folder that its text writes', {path: 'out/b', at: 5000}, writing('out'), 'probable'],
  ['a file in that folder, changed in the middle', {path: 'out/b', at: 6500}, writing('out'), 'unclear'],
  [
    'a file in that folder, while another agent works',
    {path: 'out/b', at: 5000},
    {...writing('out'), otherAgents: [command]},
    'unclear',
  ],
  ['a file that it wrote first, changed in the middle', {at: 6500}, writing('b'), 'unclear'],
  [
    'a file that it writes last, changed in the middle',
    {at: 6500},
    {tools: [{...slow, writtenLast: ['b']}]},
    'probable',
  ],
  ['another file, changed as such a command ends', {at: 8900}, writing('out'), 'unclear'],
  ['a file that its text writes, changed before it began', {at: 3000}, writing('b'), 'other'],
  [
    'a file changed by a command that ended during the earlier snapshot',
    {at: 5000, since: 6500, earliest: 4500},
    {},
    'probable',
  ],
  ['any file, if the tool calls cannot be seen', {at: 3000}, {tools: undefined}, 'unclear'],
]) {
  test(`${title} is ${author}`, t => {
    const all = {tools: [edit, command, opaque], waits: [], otherAgents: [], ...evidence};
    t.is(authorOf({path: 'b', since: 1000, time: 9000, exact: true, ...seen}, all), author);
  });
}

const change = (from, to, by = 'named', time = 1) => ({path: 'a', from, to, by, since: time - 1, time});

for (const [title, own, others, author] of [
  ['two edits of its own', [change('v1', 'v2'), change('v2', 'v3')], [], 'named'],
  ['an edit and then its formatter', [change('v1', 'v2'), change('v2', 'v3', 'probable')], [], 'probable'],
  ['an edit, and one by hand since', [change('v1', 'v2')], [], 'both'],
  ['one by hand, and an edit since', [change('v2', 'v3')], [], 'both'],
  ["two agents' edits with no snapshot between", [change('v1', 'v3')], [change('v1', 'v3')], 'both'],
  ["another agent's edit alone", [], [change('v1', 'v3')], 'other'],
]) {
  test(`a file with ${title} is ${author}`, t => {
    t.deepEqual(authorsOf([{path: 'a', from: 'v3', to: 'v1'}], {own, others}), [author]);
  });
}
