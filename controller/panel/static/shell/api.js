// Keeps the token, and sends requests. Nothing here queues or repeats a command.

/** @import {Before} from "./dom.js" */
/** @import {Gets, Posts, Problem} from "./server.js" */

// A tab keeps its own token and role. The browser keeps the newest token of each role.
const [KEY, ROLE] = ["hanoi-token", "hanoi-role"];
const ROLES = ["owner", "guest"];

/** @param {string[]} roles */
const browsersTokens = (roles) =>
  roles.flatMap((role) => localStorage.getItem(`${KEY}-${role}`) ?? []);

/** The address bar may be on a projector, so the token leaves it at once. */
function takeToken() {
  const url = new URL(location.href);
  const given = url.searchParams.get("token");
  url.searchParams.delete("token");
  if (given) history.replaceState(null, "", url);
  return given ?? sessionStorage.getItem(KEY) ?? browsersTokens(ROLES)[0] ?? "";
}

let token = takeToken();
sessionStorage.setItem(KEY, token);

/** Makes this the tab's token, as after joining. @param {string} next */
export function keepToken(next) {
  const [before, after] = [token, next].map((one) => `token=${encodeURIComponent(one)}`);
  for (const link of document.links) link.href = link.href.replace(before, after);
  sessionStorage.setItem(KEY, (token = next));
}

/** Offers a token that the server has accepted to this browser's other tabs. @param {boolean} owner */
export function rememberToken(owner) {
  const role = owner ? "owner" : "guest";
  sessionStorage.setItem(ROLE, role);
  localStorage.setItem(`${KEY}-${role}`, token);
}

/** Takes another tab's token, as after the panel's restart. A guest's tab stays a guest's. */
export function adoptToken() {
  const role = sessionStorage.getItem(ROLE);
  const next = browsersTokens(role ? [role] : ROLES).find((one) => one !== token);
  if (next) keepToken(next);
}

/** Every token that this browser has, the tab's own first. */
export const allTokens = () => [...new Set([token, ...browsersTokens(ROLES)])];

let heardAt = "0";
let pending = new AbortController();

/** Notes the server's time from the stream. It refuses a command that is much later. @param {string} time */
export const noteTime = (time) => void (heardAt = time);

/** Ends the requests that are under way, so that none keeps a connection from Stop. */
export function abandonRequests() {
  pending.abort();
  pending = new AbortController();
}

export const authorised = (given = token) => ({ Authorization: `Bearer ${given}` });

/** For a link or a picture, which can send no header. @param {string} path */
export const withToken = (path) =>
  `${path}${path.includes("?") ? "&" : "?"}token=${encodeURIComponent(token)}`;

export const AGAIN_MS = 1000;
const NO_ANSWER = {
  error: "the panel did not answer: see that it is still running",
  code: "no-reply",
};

/** @param {number} ms @returns {Promise<null>} */
export const after = (ms) => new Promise((done) => setTimeout(done, ms, null));

const QUIET_MS = 1000 * Number(document.documentElement.dataset.quietS);

/** Shows a bar along the top of the page while an answer is slow. @template T @param {Promise<T>} answer */
function showingWait(answer) {
  const bar = Object.assign(document.createElement("progress"), { className: "waiting" });
  bar.setAttribute("aria-label", "Working");
  const timer = setTimeout(() => document.body.append(bar), QUIET_MS);
  return answer.finally(() => {
    clearTimeout(timer);
    bar.remove();
  });
}

export class Refusal extends Error {
  /** @param {{error: string, code: string, problems?: Problem[]}} payload */
  constructor({ error, code, problems = [] }) {
    super(error);
    this.code = code;
    this.problems = problems;
    /** It says nothing against the request itself, which may be taken a moment later. */
    this.passing = ["no-reply", "token", "limit", "busy", "no-robot"].includes(code);
  }
}

/**
 * Sends a GET, again and again until it gets through. Rejects with a Refusal.
 * @template {keyof Gets | `${keyof Gets}?${string}`} Path
 * @overload
 * @param {Path} path
 * @returns {Promise<Gets[Before<Path, "?"> & keyof Gets]>}
 */
/**
 * Sends a POST, once. Rejects with a Refusal.
 * @template {keyof Posts} Route
 * @overload
 * @param {Route} path
 * @param {Posts[Route]["body"]} body
 * @returns {Promise<Posts[Route]["reply"]>}
 */
/** @param {string} path @param {object} [body] @returns {Promise<unknown>} */
export async function request(path, body) {
  for (;;) {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const headers = { ...authorised(), ...(body && { "Hanoi-Heard-At": heardAt }) };
    const sent = fetch(path, { headers, signal: pending.signal, ...post }).catch(() => null);
    const reply = await showingWait(sent);
    const payload = await reply?.json().catch(() => undefined);
    const lost = !reply || (reply.ok && payload === undefined);
    if (!body && (lost || reply.status === 401)) await after(AGAIN_MS);
    else if (lost || payload === undefined) throw new Refusal(NO_ANSWER);
    else if (reply.ok) return payload;
    else throw new Refusal(payload);
  }
}
