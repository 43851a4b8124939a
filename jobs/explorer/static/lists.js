// A model's neighbors of a word, and the contexts behind them.

import { address, addressOf, api, counted, h, number, paged, state, wordLinks } from "./common.js";

const FIRST_NEIGHBORS = innerWidth < 600 ? 10 : 20;

export function problem({ error, suggestions = [] }) {
  return h(
    "div",
    { class: "problem", role: "status" },
    h("p", {}, error),
    suggestions.length > 0 && h("p", {}, "Close spellings: ", wordLinks(suggestions)),
  );
}

/** The feature as it is stored, with the term's place marked. */
function context({ feature, source }, figure) {
  const pieces = feature.split(/(\\.|@@?)/).map((piece) => (/^@@?$/.test(piece) ? h("mark", {}, piece) : piece));
  return h("li", {}, h("code", {}, pieces), h("small", {}, source), figure && h("span", { class: "figure" }, figure));
}

export function contextList(contexts) {
  const figure = ({ score }) => (score ? number(score) : null);
  return paged(h("ul", { class: "contexts" }), contexts, 12, (each) => context(each, figure(each)));
}

async function explanation(model, term, other) {
  const onward = h("a", { href: addressOf(other), class: "onward" }, "Look up ", h("bdi", {}, other), " →");
  if (!model.contexts) return [h("p", {}, "This model has no contexts."), onward];
  const answer = await api("explain", { model: model.name, term, other });
  if (answer.error) return [problem(answer), onward];
  const factors = answer.factors.map(([name, value]) => `${name} ${number(value)}`).join(" × ");
  const weighted = answer.overlap !== answer.shared;
  const row = (each) => context(each, weighted ? number(each.weight) : null);
  return [
    h("p", {}, h("b", {}, counted(answer.shared, "shared context")), onward),
    ...(factors ? [h("p", { class: "factors" }, `Score: ${factors}`)] : []),
    ...paged(h("ul", { class: "contexts" }), answer.contexts, 8, row),
  ];
}

/** `alone` says whether no other model on the page lists a neighbor. */
export function neighborList(model, term, neighbors, alone) {
  const { other, in: chosen } = state();
  const opened = (chosen ?? model.name) === model.name ? neighbors.findIndex((each) => each.term === other) : -1;

  function row({ term: neighbor, score }) {
    const panel = h("div", { class: "explanation", hidden: "" });
    async function show(open) {
      button.setAttribute("aria-expanded", open);
      if (open && !panel.children.length) panel.replaceChildren(...(await explanation(model, term, neighbor)));
      panel.hidden = button.getAttribute("aria-expanded") !== "true";
    }
    function toggle() {
      const open = button.getAttribute("aria-expanded") !== "true";
      history.replaceState(null, "", address(open ? { other: neighbor, in: model.name } : { other: null }));
      show(open);
    }
    const button = h(
      "button",
      { class: "neighbor", "aria-expanded": false, click: toggle },
      h("bdi", { class: alone(neighbor) ? "term alone" : "term" }, neighbor),
      h("span", { class: "bar", "--share": Math.max(score / neighbors[0].score, 0) }),
      h("span", { class: "figure" }, number(score)),
    );
    if (neighbor === neighbors[opened]?.term) show(true);
    return h("li", {}, button, panel);
  }

  function move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const buttons = [...event.currentTarget.querySelectorAll(".neighbor")];
    if (!step || !buttons.includes(event.target)) return;
    event.preventDefault();
    buttons[buttons.indexOf(event.target) + step]?.focus();
  }

  return paged(h("ol", { class: "neighbors", keydown: move }), neighbors, Math.max(FIRST_NEIGHBORS, opened + 1), row);
}
