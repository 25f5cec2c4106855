import { create } from 'zustand';
import { errorMessage } from '#shared/error-message';

interface Toast {
  text: string;
  tone: 'success' | 'warning' | 'danger';
}

const TOAST_MS = 5000;
const MAX_TOASTS = 3;

export const useToasts = create<Toast[]>(() => []);

function show(toast: Toast): void {
  dismissToast(toast.text);
  useToasts.setState((toasts) => [...toasts, toast].slice(-MAX_TOASTS), true);
}

export function dismissToast(text: string): void {
  useToasts.setState((toasts) => toasts.filter((toast) => toast.text !== text), true);
}

/** Confirms something whose result is out of sight. */
export function showToast(text: string, tone: Toast['tone'] = 'success'): void {
  show({ text, tone });
  setTimeout(() => dismissToast(text), TOAST_MS);
}

/** Stays until it is dismissed. */
export function showError(error: unknown): void {
  show({ text: errorMessage(error), tone: 'danger' });
}

/** Stays until it is dismissed. */
export function showWarning(text: string): void {
  show({ text, tone: 'warning' });
}
