/** How tmux reads a command: its name, its flags, its keys, and the commands that are given to it. */
import {keyName, parseKey} from '../../base/input.js';
import type {Variables} from './lexer.js';
import {type Argument, type Command, parseCommands} from './parser.js';

/** Its message says why a line is left out. */
export class Skip extends Error {}

/** Files and commands may hold one another this deeply. */
export const MAX_NESTING = 20;
/** In characters of the budget. */
const COST_OF_PARSING = 50;

/** Each of tmux's commands, with its short name after a colon. A name may be cut short only if no other begins so. */
const NAMES =
  `attach-session:attach bind-key:bind break-pane:breakp capture-pane:capturep choose-buffer choose-client
  choose-tree clear-history:clearhist clear-prompt-history:clearphist clock-mode command-prompt confirm-before:confirm
  copy-mode customize-mode delete-buffer:deleteb detach-client:detach display-menu:menu display-message:display
  display-panes:displayp display-popup:popup find-window:findw has-session:has if-shell:if join-pane:joinp
  kill-pane:killp kill-server kill-session kill-window:killw last-pane:lastp last-window:last link-window:linkw
  list-buffers:lsb list-clients:lsc list-commands:lscm list-keys:lsk list-panes:lsp list-sessions:ls list-windows:lsw
  load-buffer:loadb lock-client:lockc lock-server:lock lock-session:locks move-pane:movep move-window:movew
  new-session:new new-window:neww next-layout:nextl next-window:next paste-buffer:pasteb pipe-pane:pipep
  previous-layout:prevl previous-window:prev refresh-client:refresh rename-session:rename rename-window:renamew
  resize-pane:resizep resize-window:resizew respawn-pane:respawnp respawn-window:respawnw rotate-window:rotatew
  run-shell:run save-buffer:saveb select-layout:selectl select-pane:selectp select-window:selectw send-keys:send
  send-prefix server-access set-buffer:setb set-environment:setenv set-hook set-option:set set-window-option:setw
  show-buffer:showb show-environment:showenv show-hooks show-messages:showmsgs show-options:show
  show-prompt-history:showphist show-window-options:showw source-file:source split-window:splitw start-server:start
  suspend-client:suspendc swap-pane:swapp swap-window:swapw switch-client:switchc unbind-key:unbind
  unlink-window:unlinkw wait-for:wait`
    .split(/\s+/)
    .map(entry => entry.split(':') as [name: string, short?: string]);

/** The `command-alias` option as tmux ships it, less those for its messages. */
export const DEFAULT_ALIASES = {
  'split-pane': 'split-window',
  splitp: 'split-window',
  'choose-window': 'choose-tree -w',
  'choose-session': 'choose-tree -s',
};

/** What a file has defined so far, which bears on how its later commands are read. */
export interface Definitions {
  variables: Variables;
  aliases: Map<string, string>;
}

export interface Named {
  name: string;
  words: Argument[];
}

function fullName(word: string): string {
  const [exact] = NAMES.find(names => names.includes(word)) ?? [];
  const [name, other] = exact ? [exact] : NAMES.flatMap(([each]) => (each.startsWith(word) ? each : []));
  if (name === undefined) throw new Skip(`tmux has no command "${word}"`);
  if (other) throw new Skip(`"${word}" could be several of tmux's commands`);
  return name;
}

export function textOf(word: Argument | undefined): string {
  if (typeof word !== 'string')
    throw new Skip(word ? 'braces stand where text belongs' : 'an argument is missing');
  return word;
}

/** Spells out a command's name. An alias may stand for several commands, of which the last gets the arguments. */
export function named({words, problem}: Pick<Command, 'words' | 'problem'>, known: Definitions): Named[] {
  if (problem) throw new Skip(problem);
  const [first, ...rest] = words;
  const alias = known.aliases.get(textOf(first));
  if (alias === undefined) return [{name: fullName(textOf(first)), words: rest}];
  const commands = commandsIn(alias, {...known, aliases: new Map()});
  return commands.map(each => (each === commands.at(-1) ? {...each, words: [...each.words, ...rest]} : each));
}

/** The commands of one argument, which is either text or braces. */
export function commandsIn(word: Argument | undefined, known: Definitions): Named[] {
  // An alias that names itself twice would otherwise be read a million times.
  if ((known.variables.budget -= (word?.length ?? 0) + COST_OF_PARSING) < 0)
    throw new Skip('it expands too far');
  const commands = typeof word === 'string' ? parseCommands(word, known.variables) : (word ?? []);
  return commands.flatMap(command => named(command, known));
}

/** The commands after a binding's key. Among several words, one that ends in a semicolon ends a command. */
export function boundCommands(words: Argument[], known: Definitions): Named[] {
  if (words.length === 1) return commandsIn(words[0], known);
  const commands: Argument[][] = [[]];
  for (const word of words) {
    if (typeof word !== 'string' || !word.endsWith(';')) commands.at(-1)?.push(word);
    else if (word.endsWith('\\;')) commands.at(-1)?.push(`${word.slice(0, -2)};`);
    else {
      if (word !== ';') commands.at(-1)?.push(word.slice(0, -1));
      commands.push([]);
    }
  }
  return commands.flatMap(each => (each.length > 0 ? named({words: each}, known) : []));
}

export interface Arguments {
  /** A flag that takes no value has its own letter. */
  flags: Partial<Record<string, string>>;
  operands: Argument[];
}

/** `accepted` lists the flags as getopt does, with a colon after each that takes a value. */
export function argumentsOf({name, words}: Named, accepted: string): Arguments {
  const flags: Arguments['flags'] = {};
  const operands = [...words];
  for (let word; typeof (word = operands[0]) === 'string' && /^-./.test(word);) {
    operands.shift();
    if (word === '--') break;
    for (let at = 1; at < word.length; at++) {
      const letter = word.charAt(at);
      if (letter === ':' || !accepted.includes(letter))
        throw new Skip(`Reprise has nothing for ${name} -${letter}`);
      const takesValue = accepted.includes(`${letter}:`);
      flags[letter] = takesValue ? word.slice(at + 1) || textOf(operands.shift()) : letter;
      if (takesValue) break;
    }
  }
  return {flags, operands};
}

export function keyOf(spelling: string): string {
  const key = parseKey(spelling.replace(/^\^(?=.)/, 'C-'));
  if (key && !/[\p{Cc}\ufffd]/u.test(key.name)) return keyName(key);
  throw new Skip(
    /Mouse|Wheel|Click/i.test(spelling) ? 'the mouse has no bindings' : `Reprise has no key "${spelling}"`,
  );
}
