export interface Finding {
  check: string;
  /** A warning means that a feature is lost. A failure means that Reprise cannot keep its guarantees. */
  state: 'ok' | 'warning' | 'failed';
  detail: string;

  remedy: string | null;
}

export type Verdict = Omit<Finding, 'check'>;

export const ok = (detail: string): Verdict => ({state: 'ok', detail, remedy: null});
export const warning = (detail: string, remedy: string): Verdict => ({state: 'warning', detail, remedy});
export const failed = (detail: string, remedy: string): Verdict => ({state: 'failed', detail, remedy});
