/** The server's stderr is `server.log`. It is not encrypted, so it gets faults only, never what a pane showed. */
export function log(fault: unknown): void {
  const text = fault instanceof Error ? (fault.stack ?? fault.message) : String(fault);
  console.error(`${new Date().toISOString()} ${text}`);
}
