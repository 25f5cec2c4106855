import { Bot, Plus, Server, Square, SquareTerminal, X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import type { TerminalTab } from '#shared/ipc/terminal';
import { useProjectInfo } from '../state/app';
import { invoke, usePush } from '../state/bridge';
import { type BottomPane, showPane, useLayout, usePaneShown } from '../state/layout';
import { Badge, Button, EmptyState, IconButton, TabPanel, Tabs, useShortcut } from '../ui';
import { TerminalView } from './TerminalView';
import styles from './Terminal.module.css';

const NEW_TERMINAL_SHORTCUT = 'Mod+Shift+T';
const ICONS = { user: SquareTerminal, agent: Bot, app: Server };
const NO_TERMINAL = { value: 'terminal', label: 'Terminal', icon: SquareTerminal };

interface TerminalPaneProps {
  project: string;
  /** The panes that share the strip. Their panels are the children. */
  neighbours: readonly { value: BottomPane; label: string }[];
  children: ReactNode;
}

function useTerminalTabs(project: string): TerminalTab[] {
  const [tabs, setTabs] = useState<TerminalTab[]>([]);
  // A shell's prompt may run the folder's code, through git or direnv, so none opens unasked before trust.
  const isTrusted = useProjectInfo(project)?.trusted ?? false;
  const wantsShell = usePaneShown('terminal') && isTrusted;
  usePush('terminal.tabs', (push) => push.project === project && setTabs(push.tabs));
  useEffect(() => {
    void invoke('terminal.list', { project, openFirst: wantsShell }).then(setTabs);
  }, [project, wantsShell]);
  return tabs;
}

function stripEntry({ id, owner, label, exitCode }: TerminalTab) {
  const badge =
    exitCode === undefined ? undefined : (
      <Badge tone={exitCode ? 'danger' : 'neutral'}>exit {exitCode}</Badge>
    );
  return { value: String(id), label, icon: ICONS[owner], badge };
}

/** The bottom strip: the user's shells, a tab for each running process, and the neighbouring panes. */
export function TerminalPane({ project, neighbours, children }: TerminalPaneProps): ReactNode {
  const tabs = useTerminalTabs(project);
  const pane = useLayout((layout) => layout.bottom);
  const [chosen, setChosen] = useState<{ id: number; isNew?: boolean }>();
  const shells = tabs.filter(({ owner }) => owner === 'user');
  const current =
    pane === 'terminal' ? (tabs.find(({ id }) => id === chosen?.id) ?? shells.at(-1)) : undefined;

  async function openShell(): Promise<void> {
    setChosen({ id: await invoke('terminal.open', { project }), isNew: true });
    showPane('terminal');
  }
  useShortcut(NEW_TERMINAL_SHORTCUT, () => void openShell());

  function choose(value: string): void {
    const neighbour = neighbours.find((each) => each.value === value);
    if (!neighbour) setChosen({ id: Number(value) });
    showPane(neighbour?.value ?? 'terminal');
  }

  const actions = (
    <>
      {current && <EndButton project={project} tab={current} />}
      <IconButton
        size="sm"
        icon={Plus}
        label="New terminal"
        shortcut={NEW_TERMINAL_SHORTCUT}
        onClick={() => void openShell()}
      />
    </>
  );
  const strip = [...(shells.length > 0 ? [] : [NO_TERMINAL]), ...tabs.map(stripEntry), ...neighbours];
  return (
    <Tabs
      label="Bottom panes"
      tabs={strip}
      value={current ? String(current.id) : pane}
      onChange={choose}
      actions={actions}
    >
      {shells.length === 0 && (
        <TabPanel value="terminal">
          <EmptyState
            icon={SquareTerminal}
            title="No terminal is open"
            action={<Button onClick={() => void openShell()}>Open a terminal</Button>}
          />
        </TabPanel>
      )}
      {tabs.map(({ id, owner }) => (
        <TabPanel key={id} value={String(id)}>
          {(owner === 'user' || id === current?.id) && (
            <TerminalView
              project={project}
              id={id}
              isUsers={owner === 'user'}
              takesFocus={id === chosen?.id && Boolean(chosen.isNew)}
            />
          )}
        </TabPanel>
      ))}
      {children}
    </Tabs>
  );
}

function EndButton({ project, tab }: { project: string; tab: TerminalTab }): ReactNode {
  const stop = () => void invoke('terminal.stop', { project, id: tab.id });
  if (tab.owner === 'user') return <IconButton size="sm" icon={X} label="Close terminal" onClick={stop} />;
  if (tab.exitCode !== undefined) return null;
  return (
    <>
      {tab.confined && <span className={styles.note}>In the sandbox</span>}
      <IconButton size="sm" icon={Square} label="Stop process" onClick={stop} />
    </>
  );
}
