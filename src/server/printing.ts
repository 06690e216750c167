/** How a command's results are printed for one client. */
import {timeZone} from '../base/local-time.js';
import type {Remote} from '../protocol/messages.js';
import {resultOnHost} from '../protocol/on-host.js';
import type {Printer, View} from '../protocol/results/format.js';
import {printerFor} from '../protocol/results/results.js';
import type {Route} from '../protocol/routes.js';

/** A client on another machine gets times in its own zone, and ids that work from there. */
export function printerForCaller(route: Route, view: View, remote: Remote | undefined): Printer<unknown> {
  const printer = printerFor(route, view);
  if (!remote) return printer;
  const inZone = timeZone(remote.timeZone);
  return {
    print: value => inZone(() => printer.print(resultOnHost(remote.host, value))),
    end: () => inZone(() => printer.end?.() ?? ''),
  };
}
