// The robot's questions, as dialogs. They come from its state, so a reload or a second tab has them too.

import { Arranger } from "./arranger.js";
import { openDialog } from "./dialog.js";
import { el, sentence } from "./dom.js";
import { command, now, on } from "./live.js";
import { TableView } from "./view.js";
/** @import {Child} from "./dom.js" */
/** @import {Answer, State} from "./server.js" */
/** @typedef {NonNullable<State["question"]>} Question */

const TAKE_THE_DISK = "Hold the disk that is in the tool: the tool will let go.";
const IF_IN_THE_WAY = "If the tool is in the way of the disks, do not push it: keep the game.";

/** The camera will see where the disks are, so the question has no position to draw. @param {Question} question */
const isForTheCamera = (question) => question.kind === "free-the-tool" && question.any_position;

/** By kind: the title, what to do, the yes and the no. @type {Record<string, (question: Question) => string[]>} */
export const WORDS = {
  "clear-the-view": () => [
    "Can the camera see the toy?",
    "Clear its view, or see to its cable. Once it sees the disks, the arm moves.",
    "Look again",
    "Not now",
  ],
  "confirm-start": () => [
    "Do the disks stand like this?",
    "The arm moves as soon as you say so. Keep hands off the table, and its power switch in reach.",
    "Yes, start",
    "Not yet",
  ],
  "discard-game": (question) => [
    "Give up the unfinished game?",
    "holding" in question && question.holding ? `${TAKE_THE_DISK} ${IF_IN_THE_WAY}` : IF_IN_THE_WAY,
    "Give it up",
    "Keep it",
  ],
  "disk-taken-off": () => [
    "Is the disk off the tool?",
    "Take it off by hand, or resume the game first.",
    "It is off",
    "Not now",
  ],
  "free-the-tool": (question) => [
    isForTheCamera(question) ? "Is every disk on a peg?" : "Is the table like this?",
    "Then keep your hands clear: the arm will move.",
    "Yes, go on",
    "Not now",
  ],
  "home-now": () => ["Home the arm?", "", "Home now", "Not now"],
  "mind-the-disk": () => ["Is a hand under the disk?", "", "Yes, go on", "Not now"],
  "release-tool": () => [
    "May the tool let go?",
    "Take any disk off it, and put that on its peg.",
    "Let go",
    "Not now",
  ],
  "step-aside": () => ["Play from what the camera sees?", "", "Yes, start", "Not yet"],
  "where-are-the-disks": () => [
    "Where are the disks?",
    "Put every disk on a peg. Then drag the disks here until the picture matches the table.",
    "They are like this",
    "Not now",
  ],
};

/**
 * Gives a dialog other content than the `usual`, of which `table` is the picture.
 * @typedef {(question: Question, table: HTMLElement | undefined, usual: Child[],
 *   arranger: Arranger | null) =>
 *   {content: HTMLElement, end: () => void}} Guidance
 */
/** @type {Guidance | undefined} */
let guidance;

/** @param {Guidance} own */
export const guideWith = (own) => (guidance = own);

export function askQuestions() {
  let shown = "null";
  let close = () => {};
  on("state", ({ question }) => {
    if (JSON.stringify(question) === shown) return;
    close();
    shown = JSON.stringify(question);
    if (question && now("me").owner) close = ask(question);
  });
}

/** @param {Question} question */
function ask(question) {
  const [title, advice, yes, no] = WORDS[question.kind]?.(question) ?? ["Go on?", "", "Yes", "No"];
  const position =
    "position" in question
      ? question.position
      : question.kind === "discard-game"
        ? now("state").position
        : null;
  const arranger = question.kind === "where-are-the-disks" ? new Arranger("On the table") : null;
  const view = position && !arranger && !isForTheCamera(question) ? new TableView() : null;
  if (arranger && position) arranger.position = position;
  view?.show(position);
  /** @param {string} name @param {string} words @param {() => Answer["answer"]} answer */
  const button = (name, words, answer) =>
    el(
      `button${name}`,
      {
        // The second press of a double click would answer the next question unread.
        onclick: (/** @type {MouseEvent} */ click) =>
          click.detail > 1 || command("/api/answer", { id: question.id, answer: answer() }),
      },
      words,
    );
  const practice =
    now("rig")?.practice && el("p.soft", {}, "On the simulator this is done for you.");
  const start = question.kind === "confirm-start" ? question : null;
  const usual = question.kind === "where-are-the-disks" ? question.usual_start : null;
  const spare = start?.take_off.length;
  const takeOff = spare && (spare > 1 ? `${spare} largest disks` : "largest disk");
  const content = [
    !start && el("p", {}, sentence(question.text)),
    (arranger ?? view)?.element,
    takeOff ? el("p.banner.note", {}, `Take the ${takeOff} off the table.`) : null,
    start?.may_put_back && el("p.banner.note", {}, "The arm last left them elsewhere."),
    advice && el("p", {}, advice),
    question.kind === "free-the-tool" && practice,
  ];
  const guided = guidance?.(question, (arranger ?? view)?.element, content, arranger);
  return openDialog(
    title,
    guided ? [guided.content] : content,
    /** @type {HTMLButtonElement[]} */ (
      [
        button("#no", no, () => false),
        start?.may_put_back && button("#put-back", "Let the arm put them so", () => "put-back"),
        usual && button("#usual", "They are at the usual start", () => usual),
        button(".primary#yes", yes, () => arranger?.position ?? true),
      ].filter(Boolean)
    ),
    () => {
      guided?.end();
      (arranger ?? view)?.remove();
    },
  );
}
