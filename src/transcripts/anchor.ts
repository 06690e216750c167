/** The marks around context that is carried to an agent, by which the new conversation is known again. */
const ANCHOR = 'reprise-anchor-';

const MARKS = new RegExp(`<!-- /?${ANCHOR}[0-9a-f]+ -->`, 'g');

export const withAnchor = (context: string, token: string): string =>
  `<!-- ${ANCHOR}${token} -->\nThis is the context of earlier work, for what I ask next.\n\n${context}<!-- /${ANCHOR}${token} -->\n\n`;

export const hasAnchor = (prompt: string, token: string): boolean => prompt.includes(ANCHOR + token);

export const withoutAnchors = (text: string): string => text.replace(MARKS, '');

/** Keeps only what the user added. The carried context is on the canvas already, and would bring back what is cut later. */
export function withoutCarried(prompt: string, token = '[0-9a-f]+'): string {
  if (!prompt.includes(ANCHOR)) return prompt;
  const mark = `<!-- /?${ANCHOR}${token} -->`;
  return prompt.replace(new RegExp(`${mark}([^]*${mark})?`), '').trim();
}
