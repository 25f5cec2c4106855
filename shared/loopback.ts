const LOOPBACK_HOST = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Whether the address is on this machine. */
export function isLoopback(address: string | URL): boolean {
  return LOOPBACK_HOST.test(URL.parse(address)?.hostname ?? '');
}
