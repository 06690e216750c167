import test from 'ava';
import fc from 'fast-check';
import {programToEnd, transition} from '../../dist/mux/launch/lifecycle.js';

const NEW = {outcome: 'new', reason: null};
const RESUMED = {outcome: 'resumed', reason: null};
const attempt = 7;
const options = {firstArgs: ['a prompt'], policy: 'ask'};
const plan = {runs: 'agent', agent: {}, launch: RESUMED, notes: []};
const ending = {
  runs: 'agent',
  byUser: false,
  how: 'exited with status 1',
  failedToStart: false,
  lastLine: '',
  hasSetupChanges: false,
};

const PHASES = {
  new: {},
  planning: {options},
  asking: {options},
  queued: {options},
  running: {program: 'old'},
  ending: {former: 'old'},
  stopping: {former: 'old'},
  asleep: {former: 'old'},
  exited: {},
  failed: {options, reason: 'no pty'},
  closing: {program: 'old'},
  closed: {},
};
const stateIn = (phase, more) => ({phase, attempt, launch: NEW, returned: false, ...PHASES[phase], ...more});

const EVENTS = {
  start: {options},
  hold: {},
  inherit: {program: 'inherited', launch: RESUMED, returned: true},
  planned: {attempt, plan},
  answer: {answer: 'fresh'},
  spawned: {attempt, program: 'new'},
  failed: {attempt, reason: 'no pty'},
  retry: {},
  exited: {attempt},
  examined: {attempt, ending},
  sleep: {},
  relaunch: {},
  dismissed: {attempt},
  stopped: {attempt},
  'leave-agent': {},
  'begin-closing': {},
  close: {},
};

/** The next phase, a + if that begins a new attempt, and the effects. */
function outcome(state, event) {
  const next = transition(state, event);
  if (!next) return undefined;
  const phase = next.state.phase + (next.state.attempt === state.attempt ? '' : '+');
  return [phase, ...next.effects.map(({type}) => type)].join(' ');
}

const whileOpen = phase => ({
  relaunch: 'stopping+',
  'begin-closing': 'closing+ drop-type-ahead',
  'leave-agent': `${phase} drop-type-ahead become-shell`,
});

/** Every event that a row does not name must be ignored. */
const TABLE = {
  new: {...whileOpen('new'), start: 'planning+ plan', hold: 'exited', inherit: 'running', sleep: 'asleep+'},
  planning: {...whileOpen('planning'), planned: 'queued spawn', failed: 'failed report-failure'},
  asking: {
    ...whileOpen('asking'),
    answer: 'planning+ erase-question plan',
    failed: 'failed erase-question report-failure',
    relaunch: 'stopping+ erase-question',
    'begin-closing': 'closing+ drop-type-ahead erase-question',
  },
  queued: {...whileOpen('queued'), spawned: 'running announce-program', failed: 'failed report-failure'},
  running: {...whileOpen('running'), exited: 'ending', sleep: 'asleep+'},
  ending: {...whileOpen('ending'), examined: 'exited clear-away show-ending'},
  stopping: {...whileOpen('stopping'), dismissed: 'stopping clear-away', stopped: 'planning+ plan'},
  asleep: {...whileOpen('asleep'), dismissed: 'asleep announce-sleep', relaunch: 'stopping+ hold-input'},
  exited: {...whileOpen('exited'), start: 'planning+ plan'},
  failed: {...whileOpen('failed'), retry: 'planning+ plan'},
  closing: {'leave-agent': 'closing drop-type-ahead become-shell', close: 'closed'},
  closed: {},
};

test('a relaunch into something else drops what was typed ahead', t => {
  const event = {type: 'relaunch', isChanged: true};
  t.is(outcome(stateIn('running'), event), 'stopping+ drop-type-ahead');
  t.is(outcome(stateIn('asleep'), event), 'stopping+ drop-type-ahead hold-input');
});

for (const [phase, row] of Object.entries(TABLE))
  test(`each event in the phase ${phase}`, t => {
    for (const [type, fields] of Object.entries(EVENTS)) {
      t.is(outcome(Object.freeze(stateIn(phase)), {type, ...fields}), row[type], type);
      if ('attempt' in fields)
        t.is(
          outcome(stateIn(phase), {type, ...fields, attempt: attempt - 1}),
          undefined,
          `an earlier attempt's ${type}`,
        );
    }
  });

test('an agent that is woken is cleared away once, whether or not it had finished ending', t => {
  const dismissed = former =>
    outcome(stateIn('stopping', {former, isWaking: true}), {type: 'dismissed', attempt});
  t.is(dismissed('old'), 'stopping announce-sleep clear-to-wake');
  t.is(dismissed(undefined), 'stopping clear-to-wake');
});

test('what follows a plan', t => {
  const after = (changes, queued) =>
    outcome(stateIn('planning', {options: {queued}}), {
      type: 'planned',
      attempt,
      plan: {...plan, ...changes},
    });
  t.is(after({}, true), 'queued enqueue');
  t.is(after({runs: 'shell', agent: undefined}, true), 'queued spawn');
  t.is(after({runs: 'stand-in', agent: undefined, notes: ['a', 'b']}), 'queued note note drop-input spawn');
  t.is(after({question: {}}, true), 'asking drop-input ask');
});

const failure = 'it exited with status 1, saying: no such session';
const failedToStart = {failedToStart: true, lastLine: 'no such session'};
for (const [title, launch, facts, expected, again] of [
  ['a shell that the user ends', NEW, {runs: 'shell', byUser: true}, 'exited close-pane'],
  ['a stand-in that the user ends', NEW, {runs: 'stand-in', byUser: true}, 'exited close-pane'],
  ['a shell that is killed', NEW, {runs: 'shell'}, 'exited clear-away show-ending'],
  ['a command that the user ends', NEW, {runs: 'command', byUser: true}, 'exited clear-away show-ending'],
  ['an agent that the user ends', RESUMED, {byUser: true}, 'exited clear-away start-shell'],
  ['an agent that crashes later', RESUMED, {hasSetupChanges: true}, 'exited clear-away show-ending'],
  ['a new agent that cannot start', NEW, failedToStart, 'exited clear-away show-ending'],
  [
    'an agent that cannot resume',
    RESUMED,
    failedToStart,
    'planning+ clear-away plan',
    {answer: 'resume', failure},
  ],
  [
    'an agent that refuses its setup',
    NEW,
    {...failedToStart, hasSetupChanges: true},
    'planning+ clear-away plan',
    {refusal: failure},
  ],
  [
    'an agent that wants a value',
    RESUMED,
    {...failedToStart, flagWantingValue: '--x'},
    'planning+ keep-value clear-away plan',
    {answer: 'resume'},
  ],
])
  test(`what follows ${title}`, t => {
    const given = [stateIn('ending', {launch}), {type: 'examined', attempt, ending: {...ending, ...facts}}];
    t.is(outcome(...given), expected);
    t.deepEqual(transition(...given).state.options, again);
  });

test('a retry keeps the first prompt, and an answer keeps only the policy', t => {
  t.is(transition(stateIn('failed'), {type: 'retry'}).state.options, options);
  t.deepEqual(transition(stateIn('asking'), {type: 'answer', answer: 'fresh'}).state.options, {
    policy: 'ask',
    refusal: undefined,
    answer: 'fresh',
  });
});

test('a second relaunch, or a close, still ends the program that the first relaunch is ending', t => {
  const events = fc.array(
    fc.constantFrom('relaunch', 'begin-closing', 'start', 'retry', 'answer', 'leave-agent', 'exited'),
  );
  const {failed, counterexample} = fc.check(
    fc.property(events, types => {
      let state = stateIn('running');
      for (const type of types) state = transition(state, {type, ...EVENTS[type]})?.state ?? state;
      return programToEnd(state) === 'old';
    }),
    {seed: 1},
  );
  t.false(failed, String(counterexample));
});
