// A word's page.

import { changed, one } from "../address.js";
import { api } from "../api.js";
import { contextsCard } from "../contexts.js";
import { fill, h, joined, number, times } from "../dom.js";
import { graphCard } from "../graph.js";
import { region } from "../loading.js";
import { activeModels, bestFinding, lookUp, setup } from "../models.js";
import { neighborCards } from "../neighbors.js";
import { sensesCard } from "../senses.js";
import { heading, hint, tabs } from "../widgets.js";
import { word, wordLink, wordLinks } from "../words.js";

const count = (frequency) => frequency > 0 && [" ", h("small", {}, number(frequency))];
const callout = (...content) => h("p", { class: "callout" }, content);

/** The noun beside the verb. */
function tagLinks({ model, term, tags }) {
  function link(other) {
    const node = wordLink(model, other.term, [word(model, other.term), count(other.frequency)]);
    if (other.term === term) node.setAttribute("aria-current", true);
    return node;
  }
  return tags.length > 1 && h("div", { class: "tabs tags" }, tags.map(link));
}

/** Points from `java` to `Java`, unless some model knows the typed spelling well. */
function pointer(findings) {
  const pointing = findings
    .filter(({ commoner }) => commoner)
    .sort((a, b) => b.commoner.frequency - a.commoner.frequency);
  if (!pointing.length) return null;
  const [{ model, commoner }] = pointing;
  if (findings.some(({ frequency }) => frequency > commoner.frequency)) return null;
  const often = commoner.frequency > 0 ? `It occurs ${times(commoner.frequency)}.` : "It is far commoner.";
  return callout("Did you mean ", h("b", {}, wordLink(model, commoner.term)), `? ${often}`);
}

/** Why the model has no entry, and what may have been meant. */
function absence({ model }, typed) {
  return region(async () => {
    const refusal = await api("similar", { model: model.name, term: typed, n: 1 }).then(
      () => null,
      (error) => error,
    );
    if (refusal?.retry) throw refusal;
    if (!refusal) return h("p", {}, wordLink(model, typed), ` is in ${model.name}.`);
    return h(
      "div",
      { class: "absence", role: "status" },
      h("p", {}, setup.models.length > 1 && h("b", {}, `${model.name}: `), refusal.message),
      refusal.suggestions.length > 0 &&
        h("p", { class: "words" }, "Did you mean ", wordLinks(model, refusal.suggestions), "?"),
    );
  });
}

/** Buttons that take the focus to each card, past all the links between. */
function shortcuts(cards) {
  function button([name, card]) {
    function click() {
      card.scrollIntoView();
      card.querySelector("h2").focus();
    }
    return card && h("button", { click }, name);
  }
  return h("div", { class: "shortcuts", role: "group", "aria-label": "Go to" }, Object.entries(cards).map(button));
}

function entry(best, findings) {
  const known = findings.filter(({ term }) => term != null);
  const lacking = findings.filter(({ term, error }) => term == null && !error).map(({ model }) => model.name);
  const choice = ({ model: { name }, frequency }) => ({
    name,
    content: [name, count(frequency)],
    href: changed({ in: name }),
    current: name === best.model.name,
  });
  const titleOf = ({ model }) => (setup.models.length > 1 ? `Neighbors in ${model.name}` : "Neighbors");
  const lists = neighborCards(known, titleOf, (finding) => finding !== best && tagLinks(finding));
  const cards = {
    Senses: sensesCard(best),
    Neighbors: lists[0],
    Contexts: best.model.contexts && contextsCard(best),
    Map: graphCard(best),
  };
  const remarks = [
    known.length > 1 && [h("span", { class: "alone" }, "Underlined"), " neighbors are in no other model's list."],
    lacking.length > 0 && `No entry in ${lacking.join(", ")}.`,
  ].filter(Boolean);
  return {
    beside: [
      best.frequency > 0 &&
        hint(`occurs ${times(best.frequency)}`, setup.models.length > 1 && ` in ${best.model.name}`),
      tagLinks(best),
      known.length > 1 && tabs("Entry from", known.map(choice)),
      shortcuts(cards),
    ],
    body: [
      best.warning && callout(best.warning),
      h(
        "div",
        { class: lists.length > 1 ? "entry several" : "entry" },
        cards.Senses,
        h(
          "div",
          { class: "lists" },
          remarks.length > 0 && hint(joined(remarks, " ")),
          h("div", { class: "columns" }, lists),
        ),
        cards.Contexts,
        cards.Map,
      ),
    ],
  };
}

export function entryView() {
  const typed = one("term");
  const [title, beside] = [heading(typed), h("div", { class: "beside" })];
  const body = region(async () => {
    const findings = await lookUp(typed, activeModels());
    const best = bestFinding(findings);
    if (!best)
      return [
        pointer(findings),
        h(
          "div",
          { class: "card stack" },
          findings.map((finding) => absence(finding, typed)),
        ),
      ];
    const parts = entry(best, findings);
    fill(title, word(best.model, best.term));
    fill(beside, parts.beside);
    return [
      pointer(findings),
      findings.filter(({ error }) => error).map((finding) => absence(finding, typed)),
      parts.body,
    ];
  });
  return [h("div", { class: "title" }, title, beside), body];
}
