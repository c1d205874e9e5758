// Choosing the arm, which writes the rig file.

import { openDialog } from "../shell/dialog.js";
import { el } from "../shell/dom.js";
import { now, on } from "../shell/live.js";
import { say } from "../shell/messages.js";
import { change, follow, form, heading, redraw } from "./rig.js";
/** @import {Preset} from "../shell/server.js" */

/** @type {import("./rig.js").Step} */
export const arm = {
  id: "arm",
  title: "Arm",
  mount(element, next) {
    /** @param {Preset} preset @param {boolean} fork */
    async function write({ name }, fork) {
      const reply = await change("arm", { preset: name, fork });
      if (reply?.kept) say(`The rig that was there is kept as ${reply.kept}`, "good");
      if (reply) next();
    }

    /** @param {Preset} preset */
    function choose(preset) {
      if (!preset.suits_a_fork) return begin(preset, false);
      const pick = (/** @type {boolean} */ fork) => ({
        onclick: () => (close(), begin(preset, fork)),
      });
      const close = openDialog(
        "What will lift the disks?",
        [
          el(
            "p",
            {},
            "We recommend a fork. Your printer prints it with its toy, and you tie it to the print head. There is nothing to wire, and the game is quicker.",
          ),
          el(
            "p.soft",
            {},
            "No such kit has been printed yet, so it begins with a ten-minute test print. A magnet must be bought and wired, and suits a toy with pegs.",
          ),
        ],
        [
          el("button#with-magnet", pick(false), "A magnet"),
          el("button.primary#with-fork", pick(true), "A printed fork"),
        ],
      );
    }

    /** @param {Preset} preset @param {boolean} fork */
    function begin(preset, fork) {
      if (!form().exists) return void write(preset, fork);
      const yes = el(
        "button.primary#yes",
        { onclick: () => (close(), write(preset, fork)) },
        "Begin afresh",
      );
      const words = `${form().file_name} gets this arm's usual sizes and places. What you had entered or taught is kept in a file beside it.`;
      const close = openDialog(
        `Begin afresh with: ${preset.title}?`,
        [el("p", {}, words)],
        [el("button", { onclick: () => close() }, "Not now"), yes],
      );
    }

    let resuming = false;
    async function goOn() {
      if (now("setup").in_use) return next();
      resuming = true;
      if (!(await change("load"))) resuming = false;
    }
    // A rig from an earlier day goes on at the step that it had come to.
    on("setup-steps", ({ first }) => {
      if (!resuming || first === "arm") return;
      resuming = false;
      next(first);
    });
    const present = el("div.card.row#present-rig");
    const list = el("div#presets");
    element.append(
      heading("Which arm do you have?", "Choose the nearest. You can change its sizes afterwards."),
      present,
      list,
    );
    follow(["setup", "setup-form"], () => {
      const { exists, file_name: fileName, folder, preset, presets } = form();
      const used = now("setup").in_use;
      const title = presets.find(({ name }) => name === preset)?.title ?? "A rig of your own";
      redraw(present, [exists, used, title], () => [
        el(
          "div",
          {},
          el(
            "strong",
            {},
            exists ? `${title}, in ${fileName}` : `Your choice will be saved as ${fileName}`,
          ),
          el("p.soft", {}, `In the folder ${folder}`),
        ),
        exists &&
          el("button.primary#go-on", { onclick: goOn }, used ? "Next" : "Go on with this rig"),
      ]);
      redraw(list, [used, preset], () =>
        presets.map((one) =>
          el(
            "button.choice",
            {
              "data-preset": one.name,
              "aria-current": used && one.name === preset,
              onclick: () => choose(one),
            },
            el("strong", {}, one.title),
            el(
              "span.soft",
              {},
              one.purpose,
              one.suits_a_fork && " A printed fork is recommended instead.",
            ),
          ),
        ),
      );
    });
  },
};
