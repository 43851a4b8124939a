// The search box, with completion.

import { addressOf, api, go, h, state } from "./common.js";

const input = document.querySelector("#search");
const list = document.querySelector("#completions");
let latest = 0; // answers may arrive out of order
let active = -1;

function select(index) {
  active = index;
  [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === index));
  input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
}

function offer(terms) {
  latest++;
  list.replaceChildren(
    ...terms.map((term, i) => h("li", { id: `option-${i}`, role: "option", click: () => lookUp(term) }, term)),
  );
  list.hidden = !terms.length;
  input.setAttribute("aria-expanded", !list.hidden);
  select(-1);
}

function lookUp(term) {
  offer([]);
  if (term) go(addressOf(term));
}

input.addEventListener("input", async () => {
  const [prefix, asked] = [input.value.trimStart(), ++latest];
  select(-1);
  const terms = prefix ? await api("complete", { prefix, model: state().model }) : [];
  if (asked === latest) offer(terms.error ? [] : terms);
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const places = list.children.length + 1; // the box itself is one
  if (event.key === "Escape") offer([]);
  if (!step) return;
  event.preventDefault();
  select(((active + 1 + step + places) % places) - 1);
});

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  lookUp(list.children[active]?.textContent ?? input.value.trim());
});

input.addEventListener("blur", () => offer([]));
list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus, so the click arrives

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
  input.select();
});

export function showTerm(term) {
  input.value = term ?? "";
  if (!term) input.focus();
}
