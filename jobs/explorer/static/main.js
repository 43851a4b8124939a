// Draws the page that the address describes.

import { address, api, counted, go, h, number, state, wordLinks } from "./common.js";
import { drawGraph, senseList } from "./graph.js";
import { contextList, neighborList, problem } from "./lists.js";
import { showTerm } from "./search.js";

const main = document.querySelector("main");
const models = await api("models");
let latest = 0; // answers may arrive out of order

const card = (kind, title, note, ...content) =>
  h("section", { class: `card ${kind}` }, h("div", { class: "head" }, h("h2", {}, title), note), ...content);

function shownModels() {
  const named = models.filter((model) => state().model.includes(model.name));
  return named.length ? named : models;
}

function showSwitches() {
  const shown = shownModels();
  const switches = models.map((model) => {
    const next = models.filter((each) => shown.includes(each) !== (each === model)).map((each) => each.name);
    const click = () => next.length && go(address({ model: next.length < models.length ? next : [] }));
    return h("button", { "aria-pressed": shown.includes(model), "data-key": `model ${model.name}`, click }, model.name);
  });
  document.querySelector("#models").replaceChildren(...(models.length > 1 ? switches : []));
}

function welcome() {
  const cards = shownModels().map((model) =>
    card(
      "welcome",
      model.name,
      h("small", {}, `${model.kind}, ${counted(model.terms, "term")}`),
      h("p", {}, model.examples.length ? ["Try ", ...wordLinks(model.examples)] : "This model has no neighbors."),
    ),
  );
  const lead = "Look up a word to see its most similar words, the contexts that they share, and its senses.";
  return [h("p", { class: "lead" }, lead), h("div", { class: "columns" }, cards)];
}

function column(model, term, answer, others) {
  const title = models.length > 1 ? model.name : "Neighbors";
  if (answer.error) return card("list", title, null, problem(answer));
  const elsewhere = new Set(others.flatMap((other) => other.neighbors.map((each) => each.term)));
  const alone = (neighbor) => others.length > 0 && !elsewhere.has(neighbor);
  const note = answer.frequency > 0 && h("small", {}, `frequency ${number(answer.frequency)}`);
  return card("list", title, note, neighborList(model, term, answer.neighbors, alone));
}

/** The senses and contexts of the word in one of the models that know it. */
async function details(term, knowing) {
  const model = knowing.find((each) => each.name === state().in) ?? knowing[0];
  const [graph, contexts] = await Promise.all([
    api("graph", { model: model.name, term, n: innerWidth < 600 ? 32 : 50 }),
    model.contexts && api("contexts", { model: model.name, term, n: 200 }),
  ]);
  const tab = ({ name }) =>
    h(
      "button",
      {
        "aria-pressed": name === model.name,
        "data-key": `in ${name}`,
        click: () => go(address({ in: name, other: null })),
      },
      name,
    );
  const tabs = knowing.length > 1 && h("div", { class: "tabs", role: "group", "aria-label": "Model" }, knowing.map(tab));
  const canvas = h("div", { class: "canvas" });
  let drawn = 0;
  new ResizeObserver(() => {
    if (canvas.clientWidth && canvas.clientWidth !== drawn && graph.nodes?.length) {
      drawn = canvas.clientWidth;
      requestAnimationFrame(() => canvas.replaceChildren(drawGraph(graph, drawn)));
    }
  }).observe(canvas);
  return h(
    "div",
    { class: "details" },
    card("map", "Senses", tabs, graph.error ? problem(graph) : [canvas, ...senseList(graph.senses)]),
    contexts &&
      card("own", "Typical contexts", h("small", {}, "by significance"), contexts.error ? problem(contexts) : contextList(contexts)),
  );
}

async function entry(term) {
  const shown = shownModels();
  const answers = await Promise.all(shown.map((model) => api("similar", { model: model.name, term, n: 200 })));
  const knowing = shown.filter((_, i) => !answers[i].error);
  const others = (i) => answers.filter((answer, j) => j !== i && !answer.error);
  const lists = shown.map((model, i) => column(model, term, answers[i], others(i)));
  const hint = [
    "Select a neighbor to see the contexts that it shares.",
    lists.some((list) => list.querySelector(".alone")) && [" ", h("span", { class: "alone" }, "Marked"), " ones are in no other list."],
  ].flat();
  return [
    h("div", { class: "title" }, h("h1", { dir: "auto", tabindex: -1 }, term), knowing.length > 0 && h("p", {}, hint)),
    h(
      "div",
      { class: "entry", "--lists": lists.length },
      h("div", { class: "columns" }, lists),
      knowing.length > 0 && (await details(term, knowing)),
    ),
  ];
}

async function render() {
  const [{ term }, asked] = [state(), ++latest];
  const focused = document.activeElement;
  document.title = term ? `${term} · Thesaurus explorer` : "Thesaurus explorer";
  showTerm(term);
  main.setAttribute("aria-busy", true);
  const content = term ? await entry(term) : welcome();
  if (asked !== latest) return;
  showSwitches();
  main.replaceChildren(...content);
  main.setAttribute("aria-busy", false);
  main.querySelector("[aria-expanded=true]")?.scrollIntoView({ block: "nearest" });
  if (!focused.isConnected && document.activeElement === document.body) {
    const same = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused.dataset.key);
    (same ?? main.querySelector("h1"))?.focus();
  }
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
  scrollTo(0, 0);
});

if (models.error) main.replaceChildren(problem(models));
else {
  addEventListener("popstate", render);
  render();
}
