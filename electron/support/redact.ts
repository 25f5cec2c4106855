/** A shorter value would match ordinary text, and hiding it would tell what it is. */
const MIN_SECRET_CHARS = 6;

export function redactValues(text: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .sort((a, b) => b.length - a.length)
    .reduce((redacted, secret) => redacted.replaceAll(secret, '[redacted]'), text);
}
