/**
 * How bash, zsh and fish are started so that they read a script of `hooks/shell` as well as the user's own files.
 * The script takes every variable that is set here out of the environment again.
 *
 * After an upgrade, an old server starts shells with the new scripts, so the variables' names are a released format.
 */
import {existsSync, readFileSync} from 'node:fs';
import {basename, dirname, resolve} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {canonical} from '../../platform/paths.js';
import {packaged} from '../../storage/paths.js';

interface Start {
  args: string[];
  env: Environment;
}

type ShellStart = Start & {file: string; cwd: string};

/** Exported functions with such names are refused in POSIX mode. */
const NOT_POSIX_FUNCTION = /^BASH_FUNC_(?!\w+(%%|\(\))$)/;
/** Zsh reads one of these before ours, and one that chooses ZDOTDIR would be misled by it. */
const SYSTEM_ZSHENV = ['/etc/zshenv', '/etc/zsh/zshenv'];

/** Returns undefined for any option that may change which files bash reads, or that gives it commands. */
function readBashOptions(args: readonly string[]): {kept: string[]; rcfile: string | undefined} | undefined {
  const kept: string[] = [];
  let rcfile: string | undefined;
  for (let at = 0; at < args.length; at++) {
    const [arg = '', value] = args.slice(at);
    if (/^--(rcfile|init-file)$/.test(arg) && value !== undefined) rcfile = args[++at];
    else if (/^[-+][oO]$/.test(arg) && value && !/^(posix|privileged)$/.test(value))
      kept.push(...args.slice(at, ++at + 1));
    else if (/^(-[il]+|--login|--norc|--noprofile)$/.test(arg)) kept.push(arg);
    else return undefined;
  }
  return {kept, rcfile};
}

/** `--rcfile` stands in for `.bashrc` alone. A login shell ignores it, but in POSIX mode reads `$ENV` and nothing else. */
function startBash({file, args, env, cwd}: ShellStart, script: string): Start | undefined {
  const options = readBashOptions(args);
  // Apple's bash 3.2 lacks the hooks, and does not read $ENV in POSIX mode.
  const isApples = process.platform === 'darwin' && canonical(file) === '/bin/bash';
  const isPosix = 'POSIXLY_CORRECT' in env || /\bposix\b/.test(env['SHELLOPTS'] ?? '');
  if (!options || isApples || isPosix) return undefined;
  const {kept, rcfile} = options;
  const isLogin = kept.some(arg => /^(-i*l|--login)/.test(arg));
  if (!isLogin && !kept.includes('--norc')) {
    // The script's `.` would look for a bare name on PATH.
    const named = rcfile?.replace(/^~(?=\/)/, () => env['HOME'] ?? '~');
    return {
      args: ['--rcfile', script, ...kept],
      env: {
        REPRISE_SHELL_FILES: 'rc',
        ...(named !== undefined && {REPRISE_SHELL_RCFILE: resolve(cwd, named)}),
      },
    };
  }
  if (Object.keys(env).some(name => NOT_POSIX_FUNCTION.test(name))) return undefined;
  return {
    args: ['--posix', ...kept],
    env: {
      // Bash expands this value, so the path itself could not hold a dollar sign.
      ENV: '$REPRISE_SHELL_SCRIPT',
      REPRISE_SHELL_SCRIPT: script,
      REPRISE_SHELL_FILES: isLogin && !kept.includes('--noprofile') ? 'profile' : 'none',
      REPRISE_SHELL_INHERITED: ['HISTFILE', 'MAILCHECK'].filter(name => name in env).join(),
      ...(env['ENV'] !== undefined && {REPRISE_SHELL_ENV: env['ENV']}),
    },
  };
}

function choosesZdotdir(path: string): boolean {
  try {
    return /^[^#\n]*\bZDOTDIR\b/m.test(readFileSync(path, 'utf8'));
  } catch {
    return false; // Zsh cannot read it either.
  }
}

function startZsh({args, env}: ShellStart, script: string): Start | undefined {
  const isPlain = args.every(arg => /^(-[ild]+|--login|--interactive|--no-?global-?rcs)$/.test(arg));
  if (!isPlain || SYSTEM_ZSHENV.some(choosesZdotdir)) return undefined;
  const own = env['ZDOTDIR'];
  return {args, env: {ZDOTDIR: dirname(script), ...(own !== undefined && {REPRISE_SHELL_ZDOTDIR: own})}};
}

function startFish({args}: ShellStart, script: string): Start | undefined {
  // What is typed in private mode is not to be kept.
  if (
    !args.every(arg =>
      /^(-[ilN]+|--login|--interactive|--no-config|--(features|init-command)=.*)$/s.test(arg),
    )
  )
    return undefined;
  return {args: [...args, `--init-command=source '${script.replace(/['\\]/g, '\\$&')}'`], env: {}};
}

const SHELLS = new Map([
  ['bash', {script: 'reprise.bash', start: startBash}],
  ['zsh', {script: 'zsh/.zshenv', start: startZsh}],
  ['fish', {script: 'reprise.fish', start: startFish}],
]);

/**
 * Returns undefined for a shell that must start untouched, as it also does if an upgrade has removed the scripts.
 * `token` shows that a mark is the shell's own, and `line` is for its first prompt.
 */
export function withIntegration(shell: ShellStart, token: string, line = ''): Start | undefined {
  const known = SHELLS.get(basename(shell.file));
  if (!known) return undefined;
  const script = packaged(`hooks/shell/${known.script}`);
  const start = existsSync(script) ? known.start(shell, script) : undefined;
  return (
    start && {
      args: start.args,
      env: {...shell.env, ...start.env, REPRISE_SHELL_TOKEN: token, REPRISE_SHELL_LINE: line},
    }
  );
}
