// Draws the header, and the view that the address names.

import { addressOf, all, note, one } from "./address.js";
import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { region } from "./loading.js";
import { activeModels, setup, switches } from "./models.js";
import { go, start } from "./navigation.js";
import { neighborKey } from "./neighbors.js";
import { onSubmit, wordBox } from "./search.js";
import { compareView } from "./views/compare.js";
import { contrastView } from "./views/contrast.js";
import { entryView } from "./views/entry.js";
import { growView } from "./views/grow.js";
import { reviewView } from "./views/review.js";
import { startView } from "./views/start.js";

// `carry` says what a view makes of the word that the user comes from.
const VIEWS = [
  { view: null, name: "Word", draw: () => (one("term") ? entryView() : startView()), carry: "term" },
  { view: "contrast", name: "Contrast", draw: contrastView, carry: "term" },
  { view: "compare", name: "Compare", draw: compareView, carry: "term" },
  { view: "grow", name: "Grow a list", draw: growView, carry: "seed" },
  { view: "synonyms", name: "Synonyms", draw: reviewView },
];

const search = document.querySelector("[role=search]");
fill(search, wordBox("search", "Word", { placeholder: "Look up a word (press /)" }));
const input = search.querySelector("input");
onSubmit(search, ([term]) => {
  if (term == null) return;
  input.blur(); // the focus then goes to the entry
  go(addressOf({ term }));
});

/** In the addresses of version 0.1, `other` was the open neighbor, and `in` its model. */
function upgradeAddress() {
  if (one("other") == null) return;
  const models = activeModels().filter(({ name }) => name === (one("in") ?? name));
  note({ other: null, open: [...all("open"), ...models.map((model) => neighborKey(model, one("other")))] });
}

function drawHeader(current) {
  function link({ view, name, carry }) {
    const href = addressOf({ view, ...(carry && { [carry]: one("term") ?? one("seed") }) });
    return h("a", { href, "aria-current": view === current.view ? "page" : null }, name);
  }
  fill(document.querySelector("nav"), VIEWS.map(link));
  const models = document.querySelector("#models");
  const focused = [...models.children].indexOf(document.activeElement);
  models.hidden = setup.models.length < 2;
  fill(models, h("small", {}, "Models"), switches());
  models.children[focused]?.focus({ preventScroll: true });
  input.value = current.view ? "" : (one("term") ?? "");
  if (!current.view && !one("term")) input.focus();
}

function draw() {
  const current = VIEWS.find(({ view }) => view === one("view")) ?? VIEWS[0];
  document.title = [one("term"), current.view && current.name, "Thesaurus explorer"].filter(Boolean).join(" · ");
  return region(async () => {
    if (!setup.models.length) Object.assign(setup, await api("setup"));
    upgradeAddress();
    drawHeader(current);
    return current.draw();
  });
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});

start(draw);
