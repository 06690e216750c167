/** An error meant for the user: one line that names the cause and, after a semicolon, the way out. */
export class Failure extends Error {
  readonly exitCode: 1 | 2 = 1;
}

export class UsageError extends Failure {
  override readonly exitCode = 2;
}

/** The user was asked, and said no. */
export class Cancelled extends Failure {
  constructor() {
    super('cancelled');
  }
}

/** What was under way was cancelled or refused, because the server is on its way out. */
export class ServerStopped extends Failure {
  constructor() {
    super('the server stopped');
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function causeAndRemedy(message: string): [cause: string, remedy: string | undefined] {
  const [cause = '', remedy] = message.split(/; (.*)/s);
  return [cause, remedy];
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** This process or the system has no descriptor left, which says nothing about the file that was to be opened. */
export const isTooManyFiles = (error: unknown): boolean => ['EMFILE', 'ENFILE'].includes(codeOf(error) ?? '');
