import type { SendCommand } from './input';

/** An empty `locale` or `timezone` is the machine's own. */
export interface Emulation {
  color_scheme?: 'light' | 'dark';
  touch?: boolean;
  locale?: string;
  timezone?: string;
}

/** Playwright sets these only for a new context, and a step sets them for pages that are open. */
export async function emulateDevice(
  { touch, locale, timezone }: Emulation,
  userAgent: string,
  sendCommand: SendCommand,
): Promise<void> {
  // Tabs that share a process share these two, and only the first of them may set one.
  const unlessSet = (error: unknown): void => {
    if (!String(error).includes('already in effect')) throw error;
  };
  await Promise.all([
    touch !== undefined && sendCommand('Emulation.setTouchEmulationEnabled', { enabled: touch }),
    timezone !== undefined &&
      sendCommand('Emulation.setTimezoneOverride', { timezoneId: timezone }).catch(unlessSet),
    locale !== undefined && sendCommand('Emulation.setLocaleOverride', { locale }).catch(unlessSet),
    locale !== undefined &&
      sendCommand('Emulation.setUserAgentOverride', { userAgent, acceptLanguage: locale }),
  ]);
}
