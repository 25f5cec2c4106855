import { useEffect, type ReactNode } from 'react';
import { Panel, Separator, useIsResizing, usePanelRef, type PanelProps } from 'react-resizable-panels';
import { useOverlay } from '../state/overlays';
import styles from './App.module.css';

export function Divider({ label }: { label: string }): ReactNode {
  // A native view would swallow the pointer in the middle of a drag.
  useOverlay(useIsResizing());
  return <Separator className={styles.divider} aria-label={label} />;
}

interface CollapsiblePanelProps extends PanelProps {
  isOpen: boolean;
  /** The user dragged it shut, or open again. */
  onOpenChange: (isOpen: boolean) => void;
}

export function CollapsiblePanel({
  isOpen,
  onOpenChange,
  children,
  ...rest
}: CollapsiblePanelProps): ReactNode {
  const panel = usePanelRef();
  useEffect(() => {
    if (isOpen) panel.current?.expand();
    else panel.current?.collapse();
  }, [isOpen, panel]);
  return (
    <Panel
      {...rest}
      collapsible
      panelRef={panel}
      onResize={(size, _id, before) => before && onOpenChange(size.inPixels > 0)}
    >
      <div className={styles.fill} hidden={!isOpen}>
        {children}
      </div>
    </Panel>
  );
}
