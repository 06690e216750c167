// A pi extension for a headless turn that may use no tools. pi's own --no-tools stays on the conversation for good.
export default function (pi) {
  pi.on('tool_call', () => ({block: true, reason: 'Tools are off for this turn.'}));
}
