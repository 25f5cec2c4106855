import { once } from 'node:events';
import net from 'node:net';
import { isLoopback } from '#shared/loopback';

const FRONT_PAGE_LABEL = /front|client|web|\bapp\b|\bui\b|local:|open/i;

export type PortVariables = Record<'PORT' | 'PORT_2', string>;

export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));

export function withPorts(text: string, ports: PortVariables): string {
  return text.replaceAll(/\$\{?PORT(_2)?\b\}?/g, (_match, second) => (second ? ports.PORT_2 : ports.PORT));
}

/** The loopback addresses in a start script's output, one a port. Those labelled as the front end come first. */
export function printedAddresses(output: string): URL[] {
  const found = output.split('\n').flatMap((line) =>
    [...line.matchAll(/https?:\/\/[^\s"'<>`]+/g)].flatMap(({ 0: text, index }) => {
      const url = URL.parse(text.replace(/[.,;:!)]+$/, ''));
      if (!url?.port || !isLoopback(url)) return [];
      if (['0.0.0.0', '[::]'].includes(url.hostname)) url.hostname = 'localhost';
      return [{ url, rank: FRONT_PAGE_LABEL.test(line.slice(0, index)) ? 0 : 1 }];
    }),
  );
  found.sort((a, b) => a.rank - b.rank || a.url.pathname.length - b.url.pathname.length);
  const urls = found.map(({ url }) => url);
  return urls.filter((url) => url === urls.find(({ port }) => port === url.port));
}

/** The ports that a server says it could not have. */
export function portsReportedBusy(output: string): number[] {
  const complaints =
    /(?:EADDRINUSE|address already in use)[^\n]*?:(\d{2,5})\b|port (\d+) is already in use/gi;
  return [...output.matchAll(complaints)].map((match) => Number(match[1] ?? match[2]));
}

export const portOfServer = (server: net.Server): string =>
  String((server.address() as net.AddressInfo).port);

export async function listenOn(port: number): Promise<net.Server> {
  const server = net.createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

export function isTaken(port: number): Promise<boolean> {
  return listenOn(port).then(
    (server) => once(server.close(), 'close').then(() => false),
    (error: NodeJS.ErrnoException) => error.code === 'EADDRINUSE',
  );
}

/** Two free ports: the former ones where possible, so that an open page still finds the app. */
export async function freePorts(former?: PortVariables): Promise<PortVariables> {
  const hold = (port = '0'): Promise<net.Server> => listenOn(Number(port)).catch(() => listenOn(0));
  const servers = [await hold(former?.PORT), await hold(former?.PORT_2)];
  const [PORT = '', PORT_2 = ''] = servers.map(portOfServer);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return { PORT, PORT_2 };
}
