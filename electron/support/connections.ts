import net from 'node:net';
import { isLoopback } from '#shared/loopback';

export interface Destination {
  /** A name or an address. An IPv6 address has no brackets. */
  host: string;
  port: number;
}

/** Decides on each connection that leaves a confined command or page. */
export type NetworkRule = (destination: Destination) => boolean | Promise<boolean>;

export const LOOPBACK_ADDRESSES = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

const describeDestination = ({ host, port }: Destination): string =>
  `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;

export const isOnThisMachine = (destination: Destination): boolean =>
  isLoopback(`http://${describeDestination(destination)}`);

/** A browser takes every `*.localhost` for loopback, while the system's resolver may not know the name. */
export function connectTo(destination: Destination): net.Socket {
  const lookup: net.LookupFunction = (_name, _options, found) =>
    setImmediate(found, null, LOOPBACK_ADDRESSES);
  const options = { autoSelectFamily: true, allowHalfOpen: true, noDelay: true };
  return net.connect({ ...destination, ...options, ...(isOnThisMachine(destination) && { lookup }) });
}

export function join(one: NodeJS.ReadWriteStream & { destroy(): void }, other: net.Socket): void {
  one.on('error', () => other.destroy());
  other.on('error', () => one.destroy());
  one.pipe(other).pipe(one);
}
