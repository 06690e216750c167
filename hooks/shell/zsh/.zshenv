# Reprise points ZDOTDIR here. This puts it back and reads the user's .zshenv, and zsh then reads their other files.
# src/mux/launch/shell-integration.ts sets the variables, and src/mux/pane/shell-marks.ts reads the marks.
#
# Everything is defined before the user's files are read, so that their aliases cannot reach into it.

typeset -g __reprise_token=${REPRISE_SHELL_TOKEN-} __reprise_line=${REPRISE_SHELL_LINE-}
if (( ${+REPRISE_SHELL_ZDOTDIR} )); then ZDOTDIR=$REPRISE_SHELL_ZDOTDIR; else unset ZDOTDIR; fi
unset -m 'REPRISE_SHELL_*'

# An instant prompt redirects the output while the start-up files run, so marks go to the terminal by name.
__reprise_mark() {
  builtin print -rn -- $'\e]133;'"$1"$'\a' >$TTY
}

__reprise_unmark_prompt() {
  PS1=${PS1//$'%{\e]133;'[AB]$'\a%}'}
}

__reprise_preexec() {
  builtin emulate -L zsh -o extended_glob +o multibyte +o xtrace
  local MATCH MBEGIN MEND text
  local -a encoded
  # Reprise keeps no longer line, and encoding one would delay its command.
  (( $#1 <= 32768 )) || 1=
  for text in "$PWD" "$1"; do
    encoded+=("${text//(#m)[^a-zA-Z0-9 \/._=-]/%${(l:2::0:)$(( [##16] #MATCH & 255 ))}}")
  done
  __reprise_mark "C;reprise=$__reprise_token;folder=$encoded[1];cmdline_url=$encoded[2]"
  __reprise_line=
  # An exported prompt reaches the command as the user made it.
  if (( __reprise_marked )); then __reprise_unmark_prompt; fi
  # A start-up file that is read again may have replaced the hooks.
  (( $precmd_functions[(Ie)__reprise_precmd] )) || precmd_functions+=(__reprise_precmd)
}

__reprise_precmd() {
  local code=$? percent=off
  [[ -o prompt_percent ]] && percent=on
  builtin emulate -L zsh +o xtrace
  __reprise_mark "D;$code;reprise=$__reprise_token"
  # Themes build the prompt in hooks of their own, so this one stays the last.
  precmd_functions=(${precmd_functions:#__reprise_precmd} __reprise_precmd)
  (( $preexec_functions[(Ie)__reprise_preexec] )) || preexec_functions+=(__reprise_preexec)
  __reprise_bind

  if (( __reprise_marked )); then __reprise_unmark_prompt; fi
  __reprise_marked=0
  if [[ $PS1 == *'133;A'* ]]; then
    return 0
  elif [[ $percent == off || $PS1 == (|*[^%])% ]]; then
    __reprise_mark A
  else
    PS1=$'%{\e]133;A\a%}'$PS1$'%{\e]133;B\a%}'
    __reprise_marked=1
  fi
}

__reprise_put() {
  builtin emulate -L zsh
  [[ -z $BUFFER && $CONTEXT == start ]] || return 0
  BUFFER=$__reprise_line
  CURSOR=$#BUFFER
}

__reprise_take() {
  builtin emulate -L zsh
  if [[ $BUFFER == "$__reprise_line" ]]; then BUFFER=; fi
}

__reprise_bind() {
  builtin emulate -L zsh
  [[ -n $__reprise_line && -o zle ]] || return 0
  local keymap
  builtin zle -N __reprise_put
  builtin zle -N __reprise_take
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap '\e[24;8~' __reprise_put '\e[23;8~' __reprise_take
  done
}

# A start-up file that asks something with `vared` lets this run too early, and the hook then waits for the real prompt.
__reprise_start() {
  if [[ $ZSH_EVAL_CONTEXT == *file* ]]; then precmd_functions+=(__reprise_precmd); else __reprise_precmd; fi
}

typeset -gi __reprise_marked=0
typeset -ga precmd_functions preexec_functions

# A scheduled command runs just before the first prompt, whatever the start-up files have done to the hooks.
if [[ -o interactive ]] && zmodload zsh/sched 2>/dev/null; then
  sched +0 __reprise_start
fi

if [[ -e ${ZDOTDIR-$HOME}/.zshenv || -e ${ZDOTDIR-$HOME}/.zshenv.zwc ]]; then
  builtin source "${ZDOTDIR-$HOME}/.zshenv"
fi
