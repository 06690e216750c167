import test from 'ava';
import {commandIn} from '../../dist/agents/tool-kinds.js';
import {mentionsIn} from '../../dist/features/checkpoints/shell-text.js';

const mentions = command => mentionsIn(command, {cwd: '/p', home: '/h'});

for (const [command, written] of [
  ['echo X >> .env 2>&1', ['/p/.env']],
  ['make >/dev/null 2>"build log"', ['/p/build log']],
  ['echo "a > b" | tee -a ~/x $HOME/y', ['/h/x', '/h/y']],
  ['cd web && cp ../a b; rm -rf old', ['/p/web/b', '/p/web/old']],
  ["sed -i 's/a/b/' f; sed s/a/b/ g", ['/p/f']],
  ['for n in 1; do touch t; done', ['/p/t']],
  ["cat <<'END' > page\n<b>/x\nrm y\nEND\ntouch z", ['/p/page', '/p/z']],
  ['node server.js < input', []],
]) {
  test(`${JSON.stringify(command)} writes ${written.join(', ') || 'nothing'}`, t => {
    t.deepEqual(mentions(command).written, written);
  });
}

test("an option's value is a name too, and each cd is a folder", t => {
  const {named, folders} = mentions('cd ../q && gen --out=~/r');
  t.is(named.at(-1), '/h/r');
  t.deepEqual(folders, ['/p', '/q']);
});

test('a command is found in a field, and in a script that passes it on', t => {
  t.is(commandIn({command: ['bash', '-c', 'ls']}), 'ls');
  t.is(commandIn(`await tools.exec_command(${JSON.stringify({cmd: 'echo "a"\nls'})})`), 'echo "a"\nls');
  t.is(commandIn({command: 7}), '');
});
