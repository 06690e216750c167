/**
 * Curly and coloured underlines are written with colons, which some terminals misread: Terminal.app takes `4:3` for a
 * background colour. So they are sent only to a terminal that is known to have them.
 */
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import type {TerminalAnswers} from './terminal-answers.js';

/** Terminals that have styled underlines give these names in answer to XTVERSION. */
const CAPABLE = /^(contour|foot|ghostty|iterm2|kitty|konsole|mintty|reprise|tmux|vte|wezterm|xterm\.js)\b/i;
/** VTE has styled underlines from 0.52 on, which VTE_VERSION gives as this number. */
const FIRST_CAPABLE_VTE = 5200;
const SYSTEM_TERMINFO = ['/etc/terminfo', '/lib/terminfo', '/usr/share/terminfo'];

/** The compiled entry for TERM. Its folder is named for the first letter, on macOS in hexadecimal. */
function terminfoEntry({TERM = '', TERMINFO, TERMINFO_DIRS = '', HOME}: NodeJS.ProcessEnv): string {
  const roots = [TERMINFO, HOME && join(HOME, '.terminfo'), ...TERMINFO_DIRS.split(':'), ...SYSTEM_TERMINFO];
  for (const root of roots) {
    for (const folder of [TERM.charAt(0), TERM.charCodeAt(0).toString(16)]) {
      try {
        if (root) return readFileSync(join(root, folder, TERM), 'latin1');
      } catch {
        // The entry is in another of these places, or in none.
      }
    }
  }
  return '';
}

export class UnderlineSupport {
  #inTerminfo: boolean | undefined;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** The terminal's own answers come first: they cross ssh, and unlike variables are never left over from another terminal. */
  isStyled({name, kittyKeys}: Pick<TerminalAnswers, 'name' | 'kittyKeys'>): boolean {
    const {TERM = '', TERM_PROGRAM, VTE_VERSION} = this.env;
    if (TERM_PROGRAM === 'Apple_Terminal') return false;
    // Kitty's keyboard protocol is itself written with colons. Alacritty has it, and gives no name.
    if (CAPABLE.test(name ?? '') || kittyKeys !== 'unknown') return true;
    // A multiplexer in between inherits these variables, but changes TERM.
    const isDirect = name === undefined && TERM.startsWith('xterm');
    if (isDirect && (TERM_PROGRAM === 'vscode' || Number(VTE_VERSION) >= FIRST_CAPABLE_VTE)) return true;
    // A compiled entry spells out the names of its extensions. Su is kitty's name for this one, and Smulx is tmux's.
    return (this.#inTerminfo ??= /\0(Su|Smulx)\0/.test(terminfoEntry(this.env)));
  }
}

/** Gives an underline of any shape and colour as a plain one. */
export const withPlainUnderline = (style: string): string => style.replace(/;?\b58:[\d:]*|(?<=\b4):\d/g, '');
