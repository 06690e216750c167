# Reprise has bash read this in place of its start-up files, which it then reads as bash would have.
# src/mux/launch/shell-integration.ts sets the variables, and src/mux/pane/shell-marks.ts reads the marks.
#
# Everything is defined before the user's files are read, so that their aliases cannot reach into it. What is added to
# PS0, PS1 and PROMPT_COMMAND does nothing in a child shell, since those are often exported.

__reprise_token=${REPRISE_SHELL_TOKEN-}
__reprise_line=${REPRISE_SHELL_LINE-}
__reprise_files=${REPRISE_SHELL_FILES-}
__reprise_rcfile=${REPRISE_SHELL_RCFILE-~/.bashrc}

# POSIX mode was only the way to have this file read. Leaving it does not undo all that it set.
if [[ -o posix ]]; then
  set +o posix
  shopt -u inherit_errexit 2>/dev/null
  if [[ ${REPRISE_SHELL_ENV+set} ]]; then ENV=$REPRISE_SHELL_ENV; else unset ENV; fi
  [[ ${REPRISE_SHELL_INHERITED-} == *HISTFILE* ]] || HISTFILE=~/.bash_history
  [[ ${REPRISE_SHELL_INHERITED-} == *MAILCHECK* ]] || MAILCHECK=60
fi
unset "${!REPRISE_SHELL_@}"

# Percent-encodes a variable of the caller's.
__reprise_encode() {
  local LC_ALL=C text=${!1} byte code
  text=${text//'%'/%25}
  text=${text//;/%3B}
  while [[ $text =~ [^\ -~] ]]; do
    byte=${BASH_REMATCH[0]}
    builtin printf -v code %d "'$byte"
    builtin printf -v code %%%02X $((code & 255))
    text=${text//"$byte"/$code}
  done
  builtin printf -v "$1" %s "$text"
}

# Bash has no hook that gets the line, so this gives the last entry of its history. The entry's number tells Reprise
# whether the line was added, or ignored.
__reprise_command() {
  local line= number= folder=$PWD
  # A start-up file that is read again may have replaced the hook, and then nothing would report this command's end.
  if [[ ${PROMPT_COMMAND[*]-} != *__reprise_* ]]; then
    builtin printf '\e]133;C;reprise=%s\a' "$__reprise_token"
    return
  fi
  line=$(HISTTIMEFORMAT= builtin history 1)
  if [[ $line =~ ^\ *([0-9]+)[\ *]\  ]]; then
    line=${line:${#BASH_REMATCH[0]}}
    # Without cmdhist, the entry may be only the last line of the command.
    [[ -o history ]] && builtin shopt -q cmdhist && number=${BASH_REMATCH[1]}
  fi
  # Reprise keeps no longer line, and encoding one would delay its command.
  ((${#line} <= 32768)) || line=
  __reprise_encode line
  __reprise_encode folder
  builtin printf '\e]133;C;reprise=%s;folder=%s;history=%s;entry=%s\a' "$__reprise_token" "$folder" "$number" "$line"
}

__reprise_report_end() {
  builtin printf '\e]133;D;%s;reprise=%s\a' "$1" "$__reprise_token" >/dev/tty
}

# Many prompts are built anew each time, and others are added to, as by a virtual environment.
__reprise_mark_prompt() {
  local start='${__reprise_start-}' end='${__reprise_end-}' ps0=${PS0-} ps1=${PS1-}
  local command='${__reprise_token+${__reprise_has_run=}$( (__reprise_command) 2>/dev/null)}'
  ps0=${ps0//"$command"}
  ps1=${ps1//"$start"}
  ps1=${ps1//"$end"}
  builtin shopt -q promptvars || start= end= command=
  [[ $ps1 != *'133;A'* ]] || start=
  [[ $ps1 != *'133;B'* ]] || end=
  # A last dollar sign or backslash would join what follows it.
  [[ $end && $ps1 == *[\$\\] ]] && ps1+='\[\]'
  PS0=$ps0$command PS1=$start$ps1$end
}

# The history is counted after the user's prompt commands, since they may add other shells' lines to it.
__reprise_finish_prompt() {
  local entry=$(HISTTIMEFORMAT= builtin history 1)
  entry=${entry#"${entry%%[0-9]*}"}
  entry=${entry%%[!0-9]*}
  ((BASH_SUBSHELL > 0)) || __reprise_mark_prompt
  builtin printf '\e]133;A;reprise=%s;history=%s\a' "$__reprise_token" "${entry:-0}" >/dev/tty
}

__reprise_prompt() {
  __reprise_report_end "$?"
  __reprise_finish_prompt
}

__reprise_put() {
  [[ -z $READLINE_LINE && -z ${__reprise_has_run+set} ]] || return 0
  READLINE_LINE=$__reprise_line
  # Some versions count bytes and others characters, and all stop at the end.
  READLINE_POINT=$((${#__reprise_line} * 4))
}

__reprise_take() {
  [[ $READLINE_LINE == "$__reprise_line" ]] && READLINE_LINE= READLINE_POINT=0
  return 0
}

# bash-preexec takes whatever runs after its own hook for the user's command, unless the output is redirected.
# Any other DEBUG trap may do likewise, and only a subshell is hidden from that.
__reprise_install() {
  local trap=$1 open='{' close='; } >/dev/null 2>&1' keymap
  builtin unset -f __reprise_install
  builtin unset __reprise_files __reprise_rcfile __reprise_file
  # PS0 came with 4.4.
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || return 0
  local declared=$(builtin declare -p PROMPT_COMMAND PS0 PS1 2>/dev/null)
  [[ $declared =~ declare\ -[a-zA-Z]*r[a-zA-Z]*\ P ]] && return 0
  [[ $trap && $trap != *__bp_* ]] && open='(' close=') 2>/dev/null'

  __reprise_start=$'\1\e]133;A\a\2' __reprise_end=$'\1\e]133;B\a\2'
  builtin export -n __reprise_start __reprise_end
  __reprise_mark_prompt
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ $declared != 'declare -x PROMPT_COMMAND'* ]]; then
    # Each element gets the command's own status. The first is left for whoever assigns a plain string.
    PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]-}
    PROMPT_COMMAND+=("$open __reprise_prompt$close")
  else
    # An array cannot be exported. In a string the status must be read first, and passed on without an ERR trap firing.
    PROMPT_COMMAND='(set -- $?; ${__reprise_token+__reprise_report_end} ${__reprise_token+"$1"}; exit $1) 2>/dev/null && (:)'$'\n'${PROMPT_COMMAND-}
    PROMPT_COMMAND+=$'\n'"$open "'${__reprise_token+__reprise_finish_prompt}'$close
  fi

  [[ $__reprise_line && ( -o emacs || -o vi ) ]] || return 0
  for keymap in emacs vi-insert vi-command; do
    builtin bind -m $keymap -x '"\e[24;8~": { __reprise_put; } >/dev/null 2>&1'
    builtin bind -m $keymap -x '"\e[23;8~": { __reprise_take; } >/dev/null 2>&1'
  done
}

# The files are not read from a function, where `declare` would make their variables local. The braces have bash parse
# all of this before any of their aliases exist.
{
  if [[ $__reprise_files == profile ]]; then
    [[ -e /etc/profile ]] && builtin . /etc/profile
    __reprise_file=~/.bash_profile
    [[ -r $__reprise_file ]] || __reprise_file=~/.bash_login
    [[ -r $__reprise_file ]] || __reprise_file=~/.profile
    [[ -e $__reprise_file ]] && builtin . "$__reprise_file"
  elif [[ $__reprise_files == rc && -e $__reprise_rcfile ]]; then
    builtin . "$__reprise_rcfile"
  fi
  __reprise_install "$(builtin trap -p DEBUG)"
}
