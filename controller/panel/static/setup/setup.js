// The Set-up screen: its steps in order, the simulator's switch, and news of the rig file.

import { guideLinks } from "../help/guides.js";
import { withToken } from "../shell/api.js";
import { openDialog } from "../shell/dialog.js";
import { el, setText, useStyle } from "../shell/dom.js";
import { now, on } from "../shell/live.js";
import { arm } from "./arm.js";
import { flash, port } from "./board.js";
import { calibrate, checkup, teach, verify } from "./guides.js";
import { place } from "./place.js";
import { banner, change, form, redraw, refresh } from "./rig.js";
import { sizes } from "./sizes.js";
/** @import {Step} from "./rig.js" */

const STEPS = [arm, port, sizes, place, flash, calibrate, checkup, teach, verify];
const KEPT = "hanoi-setup-step";

/** @type {import("../shell/tabs.js").Screen} */
export const setup = {
  id: "setup",
  title: "Set-up",
  // Also while a guide is under way, or a real arm could not play yet.
  first: () =>
    !now("rig").ready ||
    Boolean(now("setup-guide").step) ||
    (!now("rig").practice && now("setup-steps").untaught.length > 0),
  async mount(element) {
    await Promise.all([useStyle(new URL("setup.css", import.meta.url)), refresh()]);
    on("setup", ({ revision }) => revision === form().revision || refresh());
    const rail = el("ol");
    const pages = el("div#pages");
    const reading = el("p.soft#step-guides", {}, guideLinks());
    element.append(
      el("div.column#rail", {}, el("nav", { "aria-label": "Steps" }, rail), mode(), reading),
      el("div.column", {}, ...news(), pages, help()),
    );
    showSteps(rail, pages);
  },
};

/** @param {HTMLElement} rail @param {HTMLElement} pages */
function showSteps(rail, pages) {
  /** @type {Map<Step, HTMLElement>} */
  const mounted = new Map();
  /** @type {Step | undefined} */
  let shown;
  let wanted = sessionStorage.getItem(KEPT) ?? now("setup-steps").first;
  const needed = () =>
    now("setup-steps").steps.flatMap(({ id, done, open }) =>
      STEPS.filter((step) => step.id === id).map((step) => ({ step, done, open })),
    );

  /** @param {Step | undefined} step */
  function go(step) {
    if (!step) return void (location.hash = "#game");
    sessionStorage.setItem(KEPT, (wanted = step.id));
    update();
    scrollTo(0, 0);
    mounted.get(step)?.querySelector("h2")?.focus({ preventScroll: true });
  }

  function update() {
    const usable = needed().flatMap(({ step, open }) => (open ? step : []));
    const present = usable.find(({ id }) => id === wanted) ?? usable[usable.length - 1];
    const rows = needed().map((row) => ({ ...row, here: row.step === present }));
    redraw(rail, rows, () =>
      rows.map(({ step, done, open, here }, index) => {
        const mark = el(
          "span.mark",
          done ? { role: "img", "aria-label": "Done:" } : { "aria-hidden": true },
          done ? "✓" : index + 1,
        );
        const settings = {
          id: `step-${step.id}`,
          disabled: !open,
          "aria-current": here && "step",
          "data-done": done,
          onclick: () => go(step),
        };
        return el("li", {}, el("button.plain", settings, mark, el("span.name", {}, step.title)));
      }),
    );
    if (!mounted.has(present)) {
      const page = el("div.column.page", { id: `${present.id}-page`, "data-guide": present.id });
      mounted.set(present, page);
      pages.append(page);
      present.mount(page, (id) => {
        const after = needed()[needed().findIndex(({ step }) => step === present) + 1];
        go(STEPS.find((step) => step.id === id) ?? after?.step);
      });
    }
    for (const [step, page] of mounted) page.hidden = step !== present;
    if (shown !== present) mounted.get((shown = present))?.dispatchEvent(new Event("opened"));
  }

  // A reload, or another tab, comes to the work that is under way.
  let guiding = false;
  on("setup-guide", ({ kind, step }) => {
    if (step && !guiding && wanted !== kind) go(STEPS.find(({ id }) => id === kind));
    guiding = Boolean(step);
  });
  on("setup-steps", update);
}

function mode() {
  const useRealArm = () => {
    const yes = el(
      "button.primary#yes",
      { onclick: () => (close(), change("mode", { practice: false })) },
      "Use the real arm",
    );
    const words =
      "From now on, what you do here moves the real arm, and what you teach is saved. Keep its power switch in reach.";
    const close = openDialog(
      "Leave the simulator?",
      [el("p", {}, words)],
      [el("button", { onclick: () => close() }, "Not now"), yes],
    );
  };
  const practice = el(
    "button#practice",
    { onclick: () => change("mode", { practice: true }) },
    "Simulator",
  );
  const real = el(
    "button#real",
    { onclick: () => now("rig").practice && useRealArm() },
    "Real arm",
  );
  const words = el("p.soft");
  on("rig", (rig) => {
    practice.setAttribute("aria-pressed", `${rig.practice}`);
    real.setAttribute("aria-pressed", `${!rig.practice}`);
    setText(
      words,
      rig.practice
        ? "No port is opened, and what you teach is not saved."
        : "You can practise every step on the simulator first.",
    );
  });
  return el(
    "div.column#mode",
    {},
    el("div.segments", { role: "group", "aria-label": "What moves" }, practice, real),
    words,
  );
}

function help() {
  const link = el(
    "a#report",
    { href: withToken("/api/setup/report"), download: "hanoi-report.zip" },
    "Save a report",
  );
  const words = " for somebody who helps you. It has no password and no picture. Nothing is sent.";
  return el("p.soft", {}, "Stuck? ", guideLinks(), " ", link, words);
}

function news() {
  const words = el("p");
  const load = el("button.primary#load", { onclick: () => change("load") }, "Load it");
  const outside = el("div.banner.note.row#outside", { role: "alert" }, words, load);
  const unsaved = banner("note");
  unsaved.id = "unsaved";
  on("setup", ({ changed_outside: changed }) => {
    outside.hidden = !changed;
    setText(
      words,
      `${form().file_name} has been changed outside the panel. Nothing is saved here until you have loaded it.`,
    );
  });
  on("setup-unsaved", (some) =>
    unsaved.show(some && "Some sizes under Toy are not saved yet, so they do not count here"),
  );
  return [outside, unsaved];
}
