// The port, and the sketch for a hobby servo arm's board.

import { request } from "../shell/api.js";
import { openDialog } from "../shell/dialog.js";
import { el, setText } from "../shell/dom.js";
import { now, on } from "../shell/live.js";
import { banner, change, folded, follow, form, heading, isDone, redraw } from "./rig.js";

const BETWEEN_LOOKS_MS = 1500;

/** What came of work on the port. @param {string} of */
function report(of) {
  const [good, bad] = [banner("good"), banner("bad")];
  const busy = el("progress", { "aria-label": "Working" });
  on("setup-board", (last) => {
    const mine = last.of === of ? last : null;
    good.show(mine?.text);
    bad.show(mine?.error, mine?.error_code);
    busy.hidden = !mine?.working;
  });
  return [busy, good, bad];
}

/** A step's own button leads until its work is done. @param {"port" | "flash"} id @param {HTMLElement} own @param {() => void} next */
function lastButtons(id, own, next) {
  const onward = el("button.next", { onclick: () => next() });
  on("setup-steps", () => {
    own.classList.toggle("primary", !isDone(id));
    onward.classList.toggle("primary", isDone(id));
    setText(onward, isDone(id) ? "Next" : "Skip");
  });
  return [own, onward];
}

/** An arm that comes in several models answers only as the one that the rig names. */
function models() {
  const row = el("div.row#models");
  on("setup-form", ({ fields }) => {
    const field = fields.find(({ key }) => key === "arm.model");
    row.hidden = !field;
    if (!field) return;
    const chosen = (field.value[0] ?? field.default[0]).toLowerCase();
    const buttons = field.choices.map((model) =>
      el(
        "button",
        {
          "data-model": model,
          "aria-pressed": model === chosen,
          onclick: () => change("save", { entries: { [field.key]: [model] } }),
        },
        model[0].toUpperCase() + model.slice(1),
      ),
    );
    redraw(row, field, () => [
      el("span", {}, field.help),
      el("div.segments", { role: "group", "aria-label": "Model" }, ...buttons),
    ]);
  });
  return row;
}

/** @type {import("./rig.js").Step} */
export const port = {
  id: "port",
  title: "Port",
  mount(element, next) {
    const list = el("div.column#ports", { role: "group", "aria-label": "Ports" });
    const limits = el("div.card.column#reported");
    /** @type {Set<string> | undefined} */
    let before;
    let fresh = "";

    async function look() {
      const { ports, chosen } = await request("/api/setup/ports");
      const names = ports.map(({ name }) => name);
      fresh = names.find((name) => before && !before.has(name)) ?? fresh;
      before = new Set(names);
      const focused = list.contains(document.activeElement);
      redraw(list, [ports, chosen, fresh], () =>
        ports.map(({ name, description, likely }) =>
          el(
            "button.choice",
            {
              "data-port": name,
              "aria-pressed": name === chosen,
              onclick: () => change("port", { port: name }).then(look),
            },
            el("strong", {}, name === "auto" ? "Automatic" : name),
            el("span.soft", {}, description),
            (name === fresh || likely) &&
              el("span.tag", {}, name === fresh ? "Just plugged in" : "Looks like this arm"),
          ),
        ),
      );
      if (focused && !list.contains(document.activeElement))
        /** @type {HTMLElement | null} */ (list.querySelector("[aria-pressed=true]"))?.focus();
    }

    async function keepLooking() {
      if (!before || (element.offsetWidth && !document.hidden && !now("lost")))
        await look().catch(() => {});
      setTimeout(keepLooking, BETWEEN_LOOKS_MS);
    }

    const blank = banner("note");
    on("setup-steps", ({ steps }) =>
      blank.show(
        steps.some(({ id, done }) => id === "flash" && !done) &&
          "A new Arduino answers only after the step Sketch. Choose its port, and press Skip",
      ),
    );

    element.append(
      heading(
        "Where is it plugged in?",
        "Not sure? Unplug the arm and plug it in again: its port is then marked. Nothing moves when you try the connection.",
      ),
      models(),
      list,
      blank,
      folded(
        "My arm is on a network",
        el(
          "p.soft",
          {},
          "It is listed here once the panel is started with its address: ",
          el("code", {}, "hanoi panel --port socket://HOST:PORT"),
        ),
      ),
      ...report("port"),
      limits,
      el(
        "div.row.foot",
        {},
        ...lastButtons(
          "port",
          el("button#connect", { onclick: () => change("connect") }, "Try the connection"),
          next,
        ),
      ),
    );
    follow(["setup-board", "setup-form"], () => {
      const { entries } = now("setup-board");
      const news = form().fields.filter(
        ({ key, value }) => key in entries && `${entries[key]}` !== `${value}`,
      );
      limits.hidden = !news.length;
      redraw(limits, news, () => [
        el("h2", {}, "The board reports other limits"),
        el(
          "ul",
          {},
          ...news.map(({ key, path, unit }) =>
            el(
              "li",
              {},
              `${path.slice(1).join(" ").replaceAll("_", " ")}: ${entries[key].join(" to ")} ${unit ?? ""}`,
            ),
          ),
        ),
        el(
          "p.soft",
          {},
          "These are the most that it allows. If you are not sure, go on without them. If you save them, lower the speeds should a disk swing or slip.",
        ),
        el(
          "div.row",
          {},
          el(
            "button#take-limits",
            { onclick: () => change("save", { entries }) },
            "Save them in the rig",
          ),
        ),
      ]);
    });
    keepLooking();
  },
};

/** @type {import("./rig.js").Step} */
export const flash = {
  id: "flash",
  title: "Sketch",
  mount(element, next) {
    async function ask() {
      if (now("rig").practice) return void change("flash");
      const { chosen } = await request("/api/setup/ports");
      const where = chosen && chosen !== "auto" ? `on ${chosen}` : "that is plugged in";
      const yes = el(
        "button.primary#yes",
        { onclick: () => (close(), change("flash")) },
        "Replace it",
      );
      const words = `The board ${where} loses its present program, and any servos on it go limp. Unplug other boards, such as a printer's.`;
      const close = openDialog(
        "Replace the board's program?",
        [el("p", {}, words)],
        [el("button", { onclick: () => close() }, "Not now"), yes],
      );
    }
    element.append(
      heading(
        "Put the sketch on the Arduino",
        "A hobby servo arm needs our program on its Uno or Nano. Once is enough, and it takes some seconds.",
      ),
      ...report("flash"),
      el(
        "div.row.foot",
        {},
        ...lastButtons("flash", el("button#flash", { onclick: ask }, "Upload the sketch"), next),
      ),
    );
  },
};
