// Reviewing synonyms by keyboard, with the evidence beside each pair.

import { changed, keyOf, note, one } from "../address.js";
import { api } from "../api.js";
import { decide, send, watchSaving, withDecisions } from "../decisions.js";
import { counted, fill, h, number, percent } from "../dom.js";
import { region } from "../loading.js";
import { activeModels, modelFor, modelTabs, setup } from "../models.js";
import { sharedContexts } from "../neighbors.js";
import { saving } from "../saving.js";
import { sentenceList, sentences } from "../sentences.js";
import { card, figure, heading, hint, paged, tabs } from "../widgets.js";
import { word, wordLink } from "../words.js";

const SAME_MEANING = ["variant", "abbreviation", "synonym", ""]; // a row that someone added has no kind
const STATES = { yes: "kept", no: "rejected", auto: "suggested", "": "open" };
const ACTIONS = [
  ["yes", "Keep", "y"],
  ["no", "Reject", "n"],
  ["", "Leave open", "u"],
];
const STEPS = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };
const FETCHED = 2000;

const pairKey = ({ term, other }) => keyOf(term, other);
const isDecided = ({ keep }) => keep === "yes" || keep === "no";

function savingStatus() {
  if (!setup.review) {
    const command = h("code", {}, "dt serve MODEL --review FILE");
    return h(
      "p",
      { class: "callout" },
      "Decisions stay in this tab only. Save them as CSV, or start with ",
      command,
      ".",
    );
  }
  const status = h("p", { class: "saved", role: "status" });
  watchSaving((unsaved, failure) => {
    status.className = failure ? "callout" : "saved";
    if (failure)
      fill(
        status,
        `${counted(unsaved, "decision")} not saved. ${failure.message} `,
        h("button", { class: "button", click: send }, "Try again"),
      );
    else fill(status, unsaved ? `Saving ${counted(unsaved, "decision")}…` : `Decisions are saved in ${setup.review}.`);
  });
  return status;
}

function evidence(model, pair) {
  const { term, other, kind, confidence, reason, caution, patterns, example } = pair;
  const fact = (name, ...content) => h("div", { class: "labelled" }, h("h3", {}, name), h("div", {}, content));
  const judged =
    kind === "related"
      ? `related; ${percent(confidence)} likely to mean the same`
      : `${kind}, ${percent(confidence)} sure`;
  const key = keyOf("pair", pairKey(pair));
  const uses = (side) => sentences(key, model, ["Sentences with ", word(model, side)], { term: side }, 2);
  return [
    kind && fact("judged", judged, reason && `: ${reason}`),
    caution && fact("caution", caution),
    patterns && fact("together", patterns.replaceAll(" | ", " · ")),
    example && fact("example", sentenceList(h("li", { dir: "auto" }, example))),
    model.contexts && sharedContexts(key, model, term, other),
    model.text && [term, other].map(uses),
  ];
}

function highlight(button, chosen) {
  button.setAttribute("aria-current", chosen);
  button.tabIndex = chosen ? 0 : -1;
}

/** The list and the evidence. Deciding moves on to the next pair. */
function workbench(model, pairs, onDecision) {
  const [list, detail, title] = [h("ol", { class: "rows" }), h("div"), h("h2")];
  const buttonAt = (place) => list.children[place]?.firstChild;
  let current = Math.max(
    pairs.findIndex((pair) => pairKey(pair) === one("pair")),
    0,
  );

  function label({ term, other, kind, confidence, keep }) {
    const words = h(
      "span",
      { class: "name" },
      h("bdi", {}, term),
      " / ",
      h("bdi", {}, other),
      " ",
      h("small", {}, kind),
    );
    return [
      words,
      figure(kind ? percent(confidence) : ""),
      h("span", { class: `state ${STATES[keep]}` }, STATES[keep]),
    ];
  }
  function row(pair) {
    const place = pairs.indexOf(pair);
    return h(
      "li",
      {},
      h("button", { class: "row", tabindex: -1, "data-key": pairKey(pair), click: () => moveTo(place) }, label(pair)),
    );
  }
  function select(place) {
    highlight(buttonAt(current), false);
    highlight(buttonAt(place), true);
    current = place;
    fill(title, wordLink(model, pairs[place].term), " / ", wordLink(model, pairs[place].other));
    fill(detail, evidence(model, pairs[place]));
  }
  function moveTo(place) {
    if (!pairs[place]) return;
    if (!buttonAt(place)) more.click();
    note({ pair: pairKey(pairs[place]) });
    select(place);
    buttonAt(place).focus();
  }
  function mark(keep) {
    const pair = Object.assign(pairs[current], { keep });
    decide(model, pair, keep);
    fill(buttonAt(current), label(pair));
    onDecision();
    moveTo(keep ? current + 1 : current);
  }
  function onKey(event) {
    const action = ACTIONS.find(([, , key]) => key === event.key.toLowerCase());
    if (event.ctrlKey || event.metaKey || event.altKey || !(action || STEPS[event.key])) return;
    event.preventDefault();
    if (!action) moveTo(current + STEPS[event.key]);
    else if (!event.repeat) mark(action[0]); // a key that is held down decides one pair
  }

  const [, more] = paged("pairs", list, pairs, Math.max(100, current + 1), row);
  const action = ([keep, name, key]) =>
    h("button", { class: "button", "aria-keyshortcuts": key, click: () => mark(keep) }, name, " ", h("kbd", {}, key));
  select(current);
  const aside = h(
    "section",
    { class: "card evidence" },
    h("div", { class: "head" }, title, h("div", { class: "beside" }, ACTIONS.map(action))),
    detail,
  );
  const scroller = h("div", { class: "scroller" }, list, more);
  return { scroller, aside, onKey, currentButton: () => buttonAt(current) };
}

function filters(kinds) {
  const choice = (name, parameter, value, count) => ({
    name,
    content: [name, count != null && [" ", h("small", {}, number(count))]],
    href: changed({ [parameter]: value, pair: null, more: null }),
    current: one(parameter) === value,
  });
  const same = SAME_MEANING.reduce((sum, kind) => sum + (kinds[kind] ?? 0), 0);
  const present = [...new Set([...SAME_MEANING, ...Object.keys(kinds)])].filter((kind) => kind && kinds[kind]);
  const single = present.map((kind) => choice(kind, "kind", kind, kinds[kind]));
  return [
    tabs("Kind", [choice("same meaning", "kind", null, same), ...single]),
    tabs("Show", [choice("all", "only", null), choice("undecided", "only", "undecided")]),
  ];
}

async function review(model, page) {
  const asked = { model: model.name, kind: one("kind") ?? SAME_MEANING };
  const undecided = one("only") ? true : null;
  const answer = await api("synonyms", { ...asked, undecided, n: FETCHED });
  const pairs = withDecisions(answer.pairs).filter((pair) => !(undecided && isDecided(pair)));
  const choices = h("div", { class: "choices" }, filters(answer.kinds));
  if (!pairs.length) return [choices, h("p", {}, "There is no such pair. Choose another kind, or show all.")];

  // Decided pairs that the list lacks: those that the server did not send, and those that were just filtered out.
  const elsewhere = answer.decided - answer.pairs.filter(isDecided).length + answer.pairs.length - pairs.length;
  const progress = h("small");
  const count = () =>
    fill(progress, `${number(elsewhere + pairs.filter(isDecided).length)} of ${number(answer.total)} decided`);
  const record = ({ keep, term, other, kind, confidence, reason }) => ({ keep, term, other, kind, confidence, reason });
  const records = async () => withDecisions((await api("synonyms", { ...asked, n: answer.total })).pairs).map(record);
  const { scroller, aside, onKey, currentButton } = workbench(model, pairs, count);
  const list = card("pairs", "Pairs", (setTools) => {
    setTools(progress, saving("synonyms", records));
    const rest =
      answer.listed > FETCHED && hint(`These are the first ${number(FETCHED)}. Choose “undecided” to get the next.`);
    return [
      hint(h("kbd", {}, "↓"), " ", h("kbd", {}, "↑"), " move. An export takes the pairs that are kept or suggested."),
      scroller,
      rest,
    ];
  });
  count();
  page.onkeydown = onKey;
  new ResizeObserver((_, observer) => {
    if (!scroller.clientHeight) return; // the page does not hold it yet
    observer.disconnect();
    scroller.scrollTop = currentButton().offsetTop - scroller.clientHeight / 2;
    if (document.activeElement.matches("body, h1")) currentButton().focus({ preventScroll: true });
  }).observe(scroller);
  return [choices, h("div", { class: "review" }, list, aside)];
}

export async function reviewView() {
  const model = await modelFor(null, activeModels());
  const page = h("div");
  const waiting = "Finding pairs. A large model takes some seconds, and you can look up words meanwhile…";
  const pairs = region(async () => h("div", { class: "stack" }, await review(model, page)), waiting);
  fill(
    page,
    h(
      "div",
      { class: "title" },
      heading("Review synonyms"),
      h("div", { class: "beside" }, savingStatus(), modelTabs("Model", activeModels(), model)),
    ),
    pairs,
  );
  return page;
}
