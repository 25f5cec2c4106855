import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { errorMessage } from '#shared/error-message';
import { Button, EmptyState } from '../ui';

/** Keeps a fault in one pane from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { cause?: string }> {
  override state: { cause?: string } = {};

  static getDerivedStateFromError(error: unknown): { cause: string } {
    return { cause: errorMessage(error) };
  }

  override render(): ReactNode {
    if (this.state.cause === undefined) return this.props.children;
    const retry = <Button onClick={() => this.setState({ cause: undefined })}>Try again</Button>;
    return (
      <EmptyState icon={CircleAlert} title="This pane could not be drawn" action={retry}>
        {this.state.cause}
      </EmptyState>
    );
  }
}
