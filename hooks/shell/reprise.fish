# Reprise has fish read this with --init-command, after the user's own files.
# src/mux/launch/shell-integration.ts sets the variables, and src/mux/pane/shell-marks.ts reads the marks.

set -g __reprise_token "$REPRISE_SHELL_TOKEN"
set -g __reprise_line "$REPRISE_SHELL_LINE"
set -e -g REPRISE_SHELL_TOKEN
set -e -g REPRISE_SHELL_LINE

function __reprise_count_stopped
    jobs | string match -- '*'\t(_ stopped)\t'*' | count
end

function __reprise_preexec --on-event fish_preexec
    printf '\e]133;C;reprise=%s;folder=%s;cmdline_url=%s\a' $__reprise_token \
        (string escape --style=url -- $PWD) (string escape --style=url -- "$argv")
    set -g __reprise_line ''
    set -g __reprise_stopped (__reprise_count_stopped)
    if test $__reprise_stopped -gt 0; and string match -qr '^\s*fg(\s|$)' -- "$argv"
        set __reprise_stopped (math $__reprise_stopped - 1)
    end
end

# A job that C-z stops leaves the status as it was, so it is given the one that other shells have on Linux.
function __reprise_postexec --on-event fish_postexec
    set -l code $status
    test (__reprise_count_stopped) -gt $__reprise_stopped; and set code 148
    printf '\e]133;D;%s;reprise=%s\a' $code $__reprise_token
end

function __reprise_prompt --on-event fish_prompt
    printf '\e]133;A;reprise=%s\a' $__reprise_token
end

function __reprise_put
    if not commandline | string length --quiet
        commandline --replace -- $__reprise_line
    end
end

function __reprise_take
    if contains -- $__reprise_line (commandline | string collect)
        commandline --replace ''
    end
end

set -l keys ctrl-alt-shift-f12 ctrl-alt-shift-f11
# From version 4, fish marks its prompt itself, and knows keys by their names.
if string match -qr '^[23]\.' -- $version
    set keys \e'[24;8~' \e'[23;8~'
    if functions -q fish_prompt
        functions --copy fish_prompt __reprise_user_prompt
        function fish_prompt
            set -l lines (__reprise_user_prompt)
            printf '\e]133;A\a'
            set -q lines[2]; and printf '%s\n' $lines[1..-2]
            printf '%s\e]133;B\a' "$lines[-1]"
        end
    end
end

if test -n "$__reprise_line"
    for mode in default insert
        bind --mode $mode $keys[1] __reprise_put
        bind --mode $mode $keys[2] __reprise_take
    end
end
