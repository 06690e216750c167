/** Completes a command line, for the prompt and for shells alike. */
import {isSettingName, type Setting, SETTING_NAMES, SETTINGS} from '../settings/table.js';
import {COMMAND_NAMES, COMMANDS} from './command-table.js';
import type {Completion} from './commands/definition.js';
import type {SHELLS} from './commands/general.js';
import {findCommand, optionsOf} from './parse-command.js';

/** The values that only the caller can know. */
export type LookUp = (
  kind: 'agent' | 'layout' | 'pane' | 'folder' | 'worktree' | 'host',
) => readonly string[];

function valuesOf(name: string): Completion {
  return isSettingName(name) ? ((SETTINGS[name] as Setting<unknown>).choices?.map(String) ?? []) : [];
}

/** The words of a line as they were typed, quotes and all. The last may be empty, or hold an open quote. */
export function typedWords(line: string): string[] {
  const found = Array.from(line.matchAll(/(?:'[^']*'?|"(?:\\.|[^"])*"?|\\.?|[^\s'"\\])+/g));
  const last = found.at(-1);
  const words = found.map(([word]) => word);
  return last && last.index + last[0].length === line.length ? words : [...words, ''];
}

const unquoted = (word: string): string =>
  word.replace(/'([^']*)'?|\\(.?)|"/g, (_, quoted?: string, escaped?: string) => quoted ?? escaped ?? '');

function completionOf(before: readonly string[], typed: string): Completion {
  const {name, named} = findCommand(before);
  if (before.includes('--')) return [];
  const options = Object.entries(optionsOf(name));
  const last = before.at(-1);
  const [, awaitingValue] =
    options.find(([long, {short}]) => last === `--${long}` || (short && last === `-${short}`)) ?? [];
  if (awaitingValue?.value) return awaitingValue.complete ?? [];
  if (typed.startsWith('-')) return options.map(([long]) => `--${long}`);
  if (name === 'set' && last !== 'set') return valuesOf(last ?? '');
  const {actions} = COMMANDS[name];
  if (actions) {
    const action = before.find(word => Object.hasOwn(actions, word));
    return action === undefined ? Object.keys(actions) : (actions[action]?.complete ?? []);
  }
  return named ? (COMMANDS[name].complete ?? []) : 'command';
}

/** The candidates for the last word, which may be empty. The words are as they were typed. */
export function complete(words: readonly string[], lookUp: LookUp): string[] {
  const [, option, value = ''] = /^(--[\w-]+)=(.*)$/.exec(words.at(-1) ?? '') ?? [];
  if (option)
    return complete([...words.slice(0, -1), option, value], lookUp).map(word => `${option}=${word}`);
  const typed = unquoted(words.at(-1) ?? '');
  let completion: Completion;
  try {
    completion = completionOf(words.slice(0, -1).map(unquoted), typed);
  } catch {
    return []; // The command itself is mistyped.
  }
  if (completion === 'command') completion = COMMAND_NAMES;
  else if (completion === 'setting') completion = SETTING_NAMES;
  else if (typeof completion === 'string') completion = lookUp(completion);
  return [...new Set(completion)].filter(candidate => candidate.startsWith(typed));
}

/** Each script asks Reprise for the candidates, so it never falls behind the table. With none, the shell offers files. */
export const COMPLETION_SCRIPTS: Readonly<Record<(typeof SHELLS)[number], string>> = {
  bash: `_reprise() {
  local candidate word words=()
  # Bash makes a word of the = in --option=value.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  word=\${COMP_WORDS[COMP_CWORD]#=}
  COMPREPLY=()
  while IFS= read -r candidate; do
    [[ $word == [\\"\\']* ]] || printf -v candidate %q "$candidate"
    COMPREPLY+=("$candidate")
  done < <(reprise completions bash -- "\${words[@]}" "$word" 2>/dev/null)
}
complete -o default -F _reprise reprise
`,
  zsh: `#compdef reprise
_reprise() {
  local -a candidates
  candidates=(\${(f)"$(reprise completions zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _reprise ]]; then _reprise "$@"; else compdef _reprise reprise; fi
`,
  fish: `function __reprise_candidates
  set -l typed (commandline -ct)
  set -l before (commandline -opc)
  set -e before[1]
  set -l candidates (reprise completions fish -- $before "$typed" 2>/dev/null)
  if set -q candidates[1]
    printf '%s\\n' $candidates
  else
    __fish_complete_path "$typed"
  end
end
complete -c reprise -f -a '(__reprise_candidates)'
`,
};
