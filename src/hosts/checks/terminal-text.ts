/** Keeps a host's text from reaching the terminal as anything but text and colours. Pure. */
import {JOIN, LINK, STYLE, type Styled, WIDE} from '../../base/styled-text.js';

/** A link to a file or to an application would open something on this machine. */
const WEB_LINK = /^(https?:\/\/|mailto:)[^\p{Cc}]*$/iu;

const ROW_PART = new RegExp(
  String.raw`(${STYLE}[\d;:]{0,100}m|${JOIN}(?=\P{Cc})|${WIDE})|${LINK}([^${LINK}]*)${LINK}|\p{Cc}`,
  'gu',
);

/** Leaves a pane's row as it is, unless it holds what no emulator would have put there. */
export const safeRow = (row: Styled): Styled =>
  row.replace(ROW_PART, (_, kept?: string, uri?: string) =>
    uri === undefined ? (kept ?? '') : LINK + (WEB_LINK.test(uri) ? uri : '') + LINK,
  );

/** The first are the colours that Reprise prints a diff with. A line of a diff may end in a carriage return. */
const OUTPUT_CONTROL = /(\x1b\[(?:1|3[126])?m)|(?![\t\n]|\r(?:\x1b\[m)?\n)\p{Cc}/gu;

/** What a command prints. JSON holds any character as an escape, so it loses none. */
export const safeOutput = (output: string, {colors, isJson}: {colors: boolean; isJson: boolean}): string =>
  output.replace(OUTPUT_CONTROL, (found, color?: string) => {
    if (color !== undefined) return colors && !isJson ? color : '';
    return isJson ? `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}` : '';
  });
