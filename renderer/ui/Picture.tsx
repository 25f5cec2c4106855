import { useState, type ReactNode } from 'react';
import { pictureUrl } from '#shared/pictures';
import { Dialog } from './Dialog';
import styles from './Code.module.css';

/** A stored picture, small, that opens at full size. */
export function Picture({ id, label }: { id: string; label: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [goneId, setGoneId] = useState<string>();
  if (goneId === id) return <span className="muted">{label}: this picture is no longer stored.</span>;
  return (
    <>
      <button type="button" className={styles.thumbnail} onClick={() => setOpen(true)}>
        <img src={pictureUrl(id)} alt={label} onError={() => setGoneId(id)} />
      </button>
      {isOpen && (
        <Dialog title={label} size="lg" onClose={() => setOpen(false)}>
          <img className={styles.fullPicture} src={pictureUrl(id)} alt={label} />
        </Dialog>
      )}
    </>
  );
}
