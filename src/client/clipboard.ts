/** The system's clipboard program. OSC 52 is sent as well, for a terminal that is on another machine. */
import {spawn} from 'node:child_process';
import which from 'which';

const PROGRAMS = [
  {argv: ['pbcopy']},
  {argv: ['wl-copy'], needs: 'WAYLAND_DISPLAY'},
  {argv: ['xclip', '-selection', 'clipboard'], needs: 'DISPLAY'},
  {argv: ['xsel', '--input', '--clipboard'], needs: 'DISPLAY'},
];

function systemProgram(): string[] {
  return (
    PROGRAMS.find(
      ({argv: [name = ''], needs}) => (!needs || process.env[needs]) && which.sync(name, {nothrow: true}),
    )?.argv ?? []
  );
}

/** `command` is the `copyMode.command` setting. */
export function copyToSystem(text: string, command: string | null, failed: (problem: string) => void): void {
  const [program, ...args] = command === null ? systemProgram() : ['/bin/sh', '-c', command];
  if (program === undefined) return;
  // Detached, since an X clipboard lives only as long as the program that holds it.
  const child = spawn(program, args, {stdio: ['pipe', 'ignore', 'ignore'], detached: true});
  const fail = (): void => failed(`Copied, but not to the system's clipboard: ${command ?? program} failed`);
  child.on('error', fail).on('exit', status => status && fail());
  child.stdin.on('error', () => undefined).end(text);
  child.unref();
}
