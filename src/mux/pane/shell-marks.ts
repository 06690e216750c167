/**
 * Reads the OSC 133 marks of the scripts in `hooks/shell`. Any program can print a mark, so those that are believed
 * carry a token which only the pane's shell was given. A shell outlives an upgrade, so this is a released format.
 */

/** A longer line is not remembered. It goes back to the shell in a variable, and those have a limit. */
const MAX_LINE_BYTES = 32 * 1024;

export interface CommandMark {
  type: 'command';
  folder: string | undefined;
  /** Zsh and fish give the line itself. */
  line: string | undefined;
  /** Bash gives the last entry of its history, which is an earlier line if it has ignored this one. */
  entry: string | undefined;
  /** The number of the last entry in bash's history. */
  history: number | undefined;
}

export type ShellMark =
  | CommandMark
  /** No command runs any longer, and a prompt follows. */
  | {type: 'prompt'; status: number | undefined; history: number | undefined}
  /** The prompt has been drawn. This one has no token. */
  | {type: 'input'};

const numberIn = (text = ''): number | undefined => (/^\d+$/.test(text) ? Number(text) : undefined);

/** Bytes that are not UTF-8 could not be given back as they were, and nor could a NUL. */
function decoded(encoded: string | undefined): string | undefined {
  try {
    const text = decodeURIComponent(encoded ?? '');
    return text.trim() && !text.includes('\0') && Buffer.byteLength(text) <= MAX_LINE_BYTES
      ? text
      : undefined;
  } catch {
    return undefined;
  }
}

export function parseShellMark(report: string, token: string): ShellMark | undefined {
  if (/^B(;|$)/.test(report)) return {type: 'input'};
  if (!report.includes(token)) return undefined;
  const [letter, ...fields] = report.split(';');
  const field = (name: string): string | undefined =>
    fields.find(each => each.startsWith(`${name}=`))?.slice(name.length + 1);
  if (field('reprise') !== token) return undefined;
  const history = numberIn(field('history'));
  if (letter === 'A' || letter === 'D') return {type: 'prompt', status: numberIn(fields[0]), history};
  if (letter !== 'C') return undefined;
  const [folder, line, entry] = ['folder', 'cmdline_url', 'entry'].map(name => decoded(field(name)));
  return {type: 'command', folder, line, entry, history};
}
