/** What the model or a tool prints is indented, so it cannot draw the composer's two rules from the first column. */
const FOOTER = /(?:^|\n)─.*\n[❯>!].*\n(?:(?: .*)?\n)*─+ *\n((?:(?: .*)?(?:\n|$))*)$/;

/** The lines under Claude Code's composer. Returns undefined if the screen does not end in a composer. */
export const footerIn = (screen: string): string | undefined => FOOTER.exec(screen)?.[1];
