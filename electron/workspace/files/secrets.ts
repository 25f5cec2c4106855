import { parseEnv } from 'node:util';

const ENV_FILE = /(^|\/)(\.env([._-][^/]*)?|[^/]+\.env|\.envrc|\.dev\.vars)$/i;
const KEY_FILE = /(^|\/)([^/]+\.(pem|key|p8|p12|pfx|ppk|jks|keystore)|id_(rsa|dsa|ecdsa|ed25519)[^/.]*)$/i;
const CREDENTIALS_FILE =
  /(^|\/)(\.(netrc|pgpass|pypirc|git-credentials)|\.aws\/credentials|(credentials|(client_secret|service[-_]?account)[^/]*)\.json)$/i;
const TEMPLATE =
  /[._-](example|sample|template|tmpl|dist|defaults|schema)$|(^|[/._-])(example|sample|template)\.(env|json)$/i;

/** Checks and flows take their names from features, such as "credentials", and hold secrets only by name. */
const CHECK_OR_FLOW = /(^|\/)\.relevo\/(checks|flows)\/[^/]+\.json$/;

const SECRET_NAME = /secret|token|key|pass|pwd|credential|private|auth|salt|pepper|dsn/i;
/** These name a thing, such as `us-east-1`, and give no access to it. */
const PLAIN_NAME = /(^|_)(region|zone|model|name|bucket|env|version|host|locale)(_id)?$/i;
const MIN_NAMED_SECRET_CHARS = 6;
const MIN_UNNAMED_SECRET_CHARS = 10;

/** Whether a file of this name holds secrets. A template such as `.env.example` does not. */
export function isSecretFile(file: string): boolean {
  if (TEMPLATE.test(file) || CHECK_OR_FLOW.test(file)) return false;
  return ENV_FILE.test(file) || KEY_FILE.test(file) || CREDENTIALS_FILE.test(file);
}

/** Ordinary settings, such as a port or a local address, must stay readable in a command's output. */
function secretsOfSetting(name: string, value: string): string[] {
  const url = value.includes('://') ? URL.parse(value) : null;
  if (url) {
    const tokens: string[] =
      `${url.username} ${url.pathname} ${url.search}`.match(/(?=[\w-]*\d)[\w-]{16,}/g) ?? [];
    // A webhook's address is all that it takes to use it.
    if (/hook/i.test(name) && url.pathname.length >= MIN_UNNAMED_SECRET_CHARS)
      tokens.push(url.pathname.slice(1));
    if (!url.password) return tokens;
    return [value, ...tokens, ...secretsOfSetting('password', url.password)];
  }
  const isSecret = SECRET_NAME.test(name)
    ? value.length >= MIN_NAMED_SECRET_CHARS
    : value.length >= MIN_UNNAMED_SECRET_CHARS &&
      !PLAIN_NAME.test(name) &&
      /^(?=.*\d)(?=.*[a-z])[^\s./][^\s]*$/i.test(value);
  return isSecret ? [value, ...keyMaterial(value)] : [];
}

/** Runs of base64 or hex, so that a key is recognised line by line however it is printed. */
function keyMaterial(text: string): string[] {
  return text.replaceAll('\\n', '\n').match(/[\w+/=-]{24,}/g) ?? [];
}

/** The values in a secret file that must not reach the model. */
export function secretsIn(file: string, text: string): string[] {
  if (KEY_FILE.test(file)) return keyMaterial(text);
  const settings = ENV_FILE.test(file)
    ? Object.entries(parseEnv(text))
    : [...text.matchAll(/([\w-]+)"?(?:\s*[=:]\s*|(?<=password) +)(?:"([^"]*)"|(?!\/\/)([^\s{[]+))/g)].map(
        ([, name = '', quoted, bare]) => [name, quoted ?? bare] as const,
      );
  const urls = text.match(/\w+:\/\/[^\s"']+@[^\s"']+/g) ?? [];
  return [
    ...settings.flatMap(([name, value]) => secretsOfSetting(name, value ?? '')),
    ...urls.flatMap((url) => secretsOfSetting('', url)),
  ];
}
