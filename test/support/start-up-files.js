// The same start-up files in the words of each shell.
import {quote} from 'shlex';

const bourne = {
  export: (name, value) => `export ${name}=${value}`,
  addPath: folder => `export PATH=${folder}:$PATH`,
  alias: (name, text) => `alias ${name}=${quote(text)}`,
  function: (name, ...lines) => `${name}() {\n${lines.join('\n')}\n}`,
  forget: name => `unset -f ${name}`,
  args: '"$@"',
};

/** `files` gives each file's text by its path from the home. Only an interactive shell reads `interactive`. */
export const SHELLS = {
  bash: {
    ...bourne,
    files: ({login, interactive}) => ({
      '.bash_profile': `${login}\n. ~/.bashrc\n`,
      '.bashrc': `case $- in *i*) ;; *) return ;; esac\nPS1='$ '\n${interactive}\n`,
    }),
    atPrompt: line => `hook() { ${line}; }; PROMPT_COMMAND=hook`,
  },
  zsh: {
    ...bourne,
    files: ({login, interactive}) => ({
      '.zshenv': 'skip_global_compinit=1\n',
      '.zprofile': `${login}\n`,
      '.zshrc': `PS1='$ '\n${interactive}\n`,
    }),
    atPrompt: line => `hook() { ${line}; }; precmd_functions+=(hook)`,
  },
  fish: {
    export: (name, value) => `set -gx ${name} ${value}`,
    addPath: folder => `set -gx PATH ${folder} $PATH`,
    alias: (name, text) => `alias ${name} ${quote(text)}`,
    function: (name, ...lines) => `function ${name}\n${lines.join('\n')}\nend`,
    forget: name => `functions -e ${name}`,
    args: '$argv',
    files: ({login, interactive}) => ({
      '.config/fish/config.fish': `if status is-login\n${login}\nend\nif status is-interactive\n${interactive}\nend\n`,
      // Without this folder, fish starts by reading every man page in the background.
      '.local/share/fish/generated_completions/none': '',
    }),
    atPrompt: line => `function hook --on-event fish_prompt; ${line}; end`,
  },
};

/** Gives a sandbox a shell with these lines in its start-up files. */
export function useShell(box, shell, {login = [], interactive = []}) {
  box.env.SHELL = `/usr/bin/${shell}`;
  const files = SHELLS[shell].files({login: login.join('\n'), interactive: interactive.join('\n')});
  for (const [path, text] of Object.entries(files)) box.write(`../${path}`, text);
}
