import {
  Bug,
  Cookie,
  Ellipsis,
  ExternalLink,
  Gauge,
  Maximize,
  Monitor,
  MonitorSmartphone,
  Moon,
  Plus,
  Smartphone,
  Sun,
  SunMoon,
  Tablet,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { describeSize, DESKTOP_SIZE } from '#shared/browser';
import { openSettings } from '../state/app';
import { invoke } from '../state/bridge';
import { showToast } from '../state/toasts';
import { IconButton, Menu, MenuItem, MenuLabel, MenuSeparator } from '../ui';
import type { BrowserView } from './view';

const SIZES = [
  { label: 'Fit the pane', icon: Maximize, viewport: undefined },
  { label: 'Phone', icon: Smartphone, viewport: { width: 390, height: 844 } },
  { label: 'Tablet', icon: Tablet, viewport: { width: 820, height: 1180 } },
  { label: 'Desktop', icon: Monitor, viewport: DESKTOP_SIZE },
];

const SCHEMES = [
  { label: 'Same as Relevo', icon: SunMoon, colorScheme: undefined },
  { label: 'Light', icon: Sun, colorScheme: 'light' },
  { label: 'Dark', icon: Moon, colorScheme: 'dark' },
] as const;

export function ViewMenu({ project, checkout, state }: BrowserView): ReactNode {
  return (
    <Menu align="end" trigger={<IconButton size="sm" icon={MonitorSmartphone} label="Size and colours" />}>
      <MenuLabel>Size</MenuLabel>
      {SIZES.map(({ label, icon, viewport }) => (
        <MenuItem
          key={label}
          icon={icon}
          hint={viewport && describeSize(viewport)}
          checked={viewport?.width === state.viewport?.width && viewport?.height === state.viewport?.height}
          onSelect={() => void invoke('browser.resize', { project, checkout, viewport })}
        >
          {label}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuLabel>Colour scheme</MenuLabel>
      {SCHEMES.map(({ label, icon, colorScheme }) => (
        <MenuItem
          key={label}
          icon={icon}
          checked={colorScheme === state.colorScheme}
          onSelect={() => void invoke('browser.emulate', { project, checkout, colorScheme })}
        >
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function MoreMenu({ project, checkout, tab }: BrowserView): ReactNode {
  async function clearStorage(): Promise<void> {
    await invoke('browser.clearStorage', { project, checkout });
    showToast('Cleared this project’s cookies and site data.');
  }
  const url = tab?.url.startsWith('http') ? tab.url : undefined;
  return (
    <Menu align="end" trigger={<IconButton size="sm" icon={Ellipsis} label="More browser actions" />}>
      <MenuItem icon={Plus} onSelect={() => void invoke('browser.newTab', { project, checkout })}>
        New tab
      </MenuItem>
      <MenuItem
        icon={Bug}
        disabled={!tab}
        onSelect={() => void invoke('browser.openDevTools', { project, checkout })}
      >
        Open DevTools
      </MenuItem>
      <MenuItem
        icon={ExternalLink}
        disabled={!url}
        onSelect={() => url && void invoke('app.openExternal', { url })}
      >
        Open in your own browser
      </MenuItem>
      <MenuItem icon={Gauge} onSelect={() => openSettings('general')}>
        Set the agent’s pace…
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Cookie} onSelect={() => void clearStorage()}>
        Clear cookies and site data
      </MenuItem>
    </Menu>
  );
}
