import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { openSettings } from '../state/app';
import { Button, Notice } from '../ui';
import { useExtensions } from './use-extensions';

/** Above the message box: a server that the agent will lack until the user sees to it. */
export function ExtensionNotices({ project }: { project: string }): ReactNode {
  const servers = useExtensions(project).data?.servers ?? [];
  const server = servers.find(({ state }) => state === 'unapproved' || state === 'failed');
  if (!server) return null;
  const review = (
    <Button size="sm" onClick={() => openSettings('extensions')}>
      Review
    </Button>
  );
  return (
    <Notice icon={Plug} actions={review}>
      The MCP server {server.name} {server.state === 'failed' ? 'is not running' : 'needs your approval'}.
    </Notice>
  );
}
