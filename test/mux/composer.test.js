import {parseKey} from '../../dist/base/input.js';
import {Composer} from '../../dist/mux/pane/composer.js';
import test from '../support/serial.js';

/** A step is a key, text, or `=status`. */
function mayHoldText(steps) {
  const composer = new Composer();
  let status = 'idle';
  for (const step of steps.split(' ')) {
    if (step.startsWith('=')) composer.statusChanged(status, (status = step.slice(1)));
    else if (parseKey(step)) composer.key(parseKey(step), status);
    else composer.add(step);
  }
  return composer.mayHoldText;
}

test('the composer counts as empty only when the keys and the status show that it is', t => {
  const cases = [
    ['hi BSpace BSpace', false],
    ['hi Enter', true],
    ['hi Enter =working =done', false],
    ['hi Enter more =working =done', true],
    ['=working hi Enter =done', false],
    ['=working hi\\ Enter =done', true],
    ['=working @src Enter =done', true],
    ['/clear Enter', false],
    ['hi Escape', true],
    ['hi Home C-u', true],
    ['hi Left BSpace BSpace', true],
    ['hi C-a C-u End C-u', false],
    ['Left hi C-u', false],
    ['Up', true],
    ['hi S-Enter there C-u', true],
    ['hi Enter =working =idle', true],
    ['hi Enter =working =idle C-u', false],
  ];
  t.deepEqual(
    cases.map(([steps]) => [steps, mayHoldText(steps)]),
    cases,
  );
});
