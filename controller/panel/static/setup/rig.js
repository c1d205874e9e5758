// The rig as the server last described it, and what the steps share.

import { request } from "../shell/api.js";
import { el, fill, sentence } from "../shell/dom.js";
import { setError } from "../shell/help-links.js";
import { command, now, on, set } from "../shell/live.js";
/** @import {Child} from "../shell/dom.js" */
/** @import {Heard} from "../shell/live.js" */
/** @import {Posts, SetupStep} from "../shell/server.js" */

/**
 * One page of Set-up. The server says which are needed, done and open.
 * @typedef {object} Step
 * @property {SetupStep["id"]} id
 * @property {string} title
 * @property {(element: HTMLElement, next: (id?: SetupStep["id"]) => void) => unknown} mount
 */

export const form = () => now("setup-form");

/** @param {SetupStep["id"]} id */
export const isDone = (id) => now("setup-steps").steps.some((step) => step.id === id && step.done);

/** @type {Promise<unknown>} */
let fetching = Promise.resolve();

/** One after the other, so that an older answer never comes last. */
export function refresh() {
  fetching = fetching
    .catch(() => {})
    .then(async () => {
      const fresh = await request("/api/setup");
      if (fresh.revision !== form()?.revision) set("setup-form", fresh);
    });
  return fetching;
}

/** @type {Promise<unknown>} */
let sending = Promise.resolve();
/** @type {Set<string>} */
const unanswered = new Set();
/** The revision that this page's last change has made, until the form has it too. */
let ownRevision = "";

/**
 * Sends a command about the rig as this page shows it. Resolves once the page has the new rig.
 * The stream shows a change before the server is free again, so the next one waits for its reply.
 * None of these commands moves the arm. The second half of a double click is dropped.
 * @template {"arm" | "connect" | "fit" | "flash" | "has-toy" | "load" | "mode" | "port" | "save" | "take" | "toy"} Name
 * @param {Name} name
 * @param {Omit<Posts[`/api/setup/${Name}`]["body"], "revision">} [body]
 */
export async function change(name, body) {
  const same = JSON.stringify([name, body]);
  if (unanswered.has(same)) return null;
  unanswered.add(same);
  const sent = sending.then(async () => {
    const whole = /** @type {never} */ ({ revision: ownRevision || form().revision, ...body });
    const reply = await command(/** @type {`/api/setup/${Name}`} */ (`/api/setup/${name}`), whole);
    if (reply && "revision" in reply) ownRevision = reply.revision;
    unanswered.delete(same);
    return reply;
  });
  sending = sent;
  const reply = await sent;
  if (reply && "revision" in reply) {
    await refresh().catch(() => {});
    if (ownRevision === reply.revision) ownRevision = "";
  }
  return reply;
}

/** @param {(keyof Heard)[]} names @param {() => void} update */
export function follow(names, update) {
  for (const name of names) on(name, update);
}

/** @param {string} title @param {...Child} words */
export const heading = (title, ...words) =>
  el("div.heading", {}, el("h2", { tabIndex: -1 }, title), el("p.soft", {}, ...words));

/** What few people need, folded away. @param {string} title @param {...Child} children */
export const folded = (title, ...children) =>
  el("details", {}, el("summary", {}, title), el("div.column", {}, ...children));

/** @param {"bad" | "note" | "good"} kind */
export function banner(kind) {
  const element = el(`p.banner.${kind}`, { role: kind === "bad" ? "alert" : "status" });
  return Object.assign(element, {
    /** @param {string | null | false | undefined} text @param {string | null} [code] An error's. */
    show: (text, code) => setError(element, text ? sentence(text) : "", code),
  });
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills `node` only when `data` has changed, so that focus and screen readers are left in peace.
 * @param {Element} node @param {unknown} data @param {() => Child[]} children
 */
export function redraw(node, data, children) {
  const text = JSON.stringify(data);
  if (drawn.get(node) === text) return;
  drawn.set(node, text);
  fill(node, ...children());
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, `${value}`);
  node.append(...children);
  return node;
}
