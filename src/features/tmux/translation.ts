/** Turns the commands of a tmux binding into a line of Reprise's. One that would do something else is refused whole. */
import {join, quote} from 'shlex';
import {causeAndRemedy, UsageError} from '../../base/failure.js';
import {parseScreenLine} from '../../protocol/parse-command.js';
import {argumentsOf, commandsIn, MAX_NESTING, type Named, Skip, textOf} from './commands.js';
import type {Translating} from './form.js';
import {FORMS} from './forms.js';
import {programPattern, shellForm} from './navigator.js';
import type {Argument} from './parser.js';

type Within = Translating & {depth: number};

const RUNS_SHELL = 'it runs a shell command';

const nested = (word: Argument | undefined, within: Within): string =>
  lineOf(commandsIn(word, within.known), {...within, depth: within.depth + 1});

function ifProgram([pattern, then, otherwise]: [string, Argument?, Argument?], within: Within): string {
  const lines = [nested(then, within), nested(otherwise, within)];
  return join(['if-program', ...(pattern.startsWith('-') ? ['--'] : []), pattern, ...lines]);
}

const EDGES = new Map(Object.entries({left: '--left', right: '--right', top: '--up', bottom: '--down'}));

function ifShell(command: Named, within: Within): string {
  const {flags, operands} = argumentsOf(command, 'bF');
  const [test, then, otherwise] = [textOf(operands[0]), operands[1], operands[2]];
  if (!flags['F']) {
    const pattern = programPattern(test);
    if (pattern === undefined) throw new Skip(RUNS_SHELL);
    return ifProgram([pattern, then, otherwise], within);
  }
  const side = EDGES.get(/^#\{pane_at_(\w+)\}$/.exec(test)?.[1] ?? '');
  if (side && nested(then, within) === '' && nested(otherwise, within) === `select-pane ${side}`)
    return `select-pane ${side} --no-wrap`;
  throw new Skip("it depends on one of tmux's formats");
}

/** Shell text that only calls tmux stands for that command. */
function runShell(command: Named, within: Within): string {
  const text = textOf(argumentsOf(command, 'b').operands[0]);
  const navigating = shellForm(text);
  if (navigating) return ifProgram(navigating, within);
  const [, inner] = /^tmux ([^|&;<>()`$*]+)$/.exec(text) ?? [];
  if (inner === undefined) throw new Skip(RUNS_SHELL);
  return nested(inner, within);
}

function confirmBefore(command: Named, within: Within): string {
  const line = nested(argumentsOf(command, 'bp:').operands[0], within);
  if (!/^close(-tab)? --yes$/.test(line)) throw new Skip('Reprise would not ask first');
  return line.replace(' --yes', '');
}

/** These ask by themselves for what tmux's prompt would put in place of `%%`. */
const ASKING = new Map(
  Object.entries({
    'rename-window': 'rename-tab',
    'rename-session': 'rename-workspace',
    'move-window -t': 'move-tab',
    'swap-window -t': 'move-tab',
    'select-window -t': 'tree',
    'find-window': 'tree',
    'join-pane -s': 'join-pane --down',
    'join-pane -v -s': 'join-pane --down',
    'join-pane -h -s': 'join-pane --right',
    'new-window -n': 'new-tab ; rename-tab',
    'new-window -c #{pane_current_path} -n': 'new-tab --here ; rename-tab',
  }),
);

function commandPrompt(command: Named, {known}: Within): string {
  const [template] = argumentsOf(command, 'bI:p:T:').operands;
  if (template === undefined) return 'prompt';
  const shape = commandsIn(template, known)
    .flatMap(({name, words}) => [name, ...words.map(textOf)])
    .filter(word => word !== '--' && word !== '-Z')
    .join(' ');
  const line = ASKING.get(/^(.*) :?%(%%?|1)$/.exec(shape)?.[1] ?? '');
  if (!line) throw new Skip('Reprise has no prompt for that');
  return line;
}

function setOption(command: Named): string {
  const [name, value] = argumentsOf(command, 'gqsw').operands.map(textOf);
  if (name === 'mouse' && (value === 'on' || value === 'off')) return `set mouse ${value}`;
  throw new Skip(`Reprise has nothing for switching ${name ?? 'an option'}`);
}

/** The commands that hold other commands, or that have no fixed equal. */
const SPECIAL: Readonly<Partial<Record<string, (command: Named, within: Within) => string>>> = {
  'if-shell': ifShell,
  'run-shell': runShell,
  'confirm-before': confirmBefore,
  'command-prompt': commandPrompt,
  'set-option': setOption,
  'set-window-option': setOption,
};

function commandOf(command: Named, within: Within): string {
  const special = SPECIAL[command.name];
  if (special) return special(command, within);
  const [flags, wordsOf] = FORMS[command.name] ?? [];
  if (flags === undefined || !wordsOf) throw new Skip(`Reprise has nothing for ${command.name}`);
  return wordsOf(argumentsOf(command, flags), within)
    .flatMap(word => (typeof word === 'string' ? quote(word) : []))
    .join(' ');
}

/** tmux needs a second command for the focus to follow a window that has moved. A tab takes the focus along. */
const FOLLOWING = new Map([
  ['move-tab --left', 'select-tab --previous'],
  ['move-tab --right', 'select-tab --next'],
]);

function lineOf(commands: readonly Named[], within: Within): string {
  if (within.depth > MAX_NESTING) throw new Skip('its commands are nested too deeply');
  const acting = commands.filter(({name}) => name !== 'display-message');
  if (acting.length === 0 && commands.length > 0) throw new Skip('it only shows a message');
  if (acting.length < commands.length) within.note('without its message');
  return acting
    .map(command => commandOf(command, within))
    .filter((line, index, lines) => line !== '' && line !== FOLLOWING.get(lines[index - 1] ?? ''))
    .join(' ; ');
}

export function translate(commands: readonly Named[], translating: Translating): string {
  const line = lineOf(commands, {...translating, depth: 0});
  try {
    parseScreenLine(line);
  } catch (error) {
    throw error instanceof UsageError ? new Skip(causeAndRemedy(error.message)[0]) : error;
  }
  return line;
}
