// A box for a word, with completion.

import { all } from "./address.js";
import { api } from "./api.js";
import { fill, h } from "./dom.js";

/** Taking a completion submits the form that holds the box. */
export function wordBox(id, label, { value = "", placeholder = label } = {}) {
  let latest = 0; // answers may arrive out of order
  let active = -1;

  function select(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  }

  function offer(terms) {
    latest++;
    const option = (term, at) =>
      h("li", { id: `${id}-${at}`, role: "option", dir: "auto", click: () => take(term) }, term);
    fill(list, terms.map(option));
    list.hidden = !terms.length;
    input.setAttribute("aria-expanded", !list.hidden);
    select(-1);
  }

  function take(term) {
    input.value = term;
    offer([]);
    input.form.requestSubmit();
  }

  async function complete() {
    const [prefix, asked] = [input.value.trimStart(), ++latest];
    select(-1);
    const terms = prefix ? await api("complete", { prefix, model: all("model") }).catch(() => []) : [];
    if (asked === latest) offer(terms);
  }

  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = list.children.length + 1; // the box itself is one
    if (event.isComposing) return;
    if (event.key === "Escape") offer([]);
    else if (event.key === "Enter") take(list.children[active]?.textContent ?? input.value);
    else if (step) select(((active + 1 + step + places) % places) - 1);
    else return;
    event.preventDefault();
  }

  const input = h("input", {
    id,
    placeholder,
    value: value ?? "",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
    dir: "auto",
    role: "combobox",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-expanded": false,
    "aria-controls": `${id}-list`,
    "data-key": id,
    input: complete,
    keydown: onKey,
    blur: () => offer([]),
  });
  const keepFocus = (event) => event.preventDefault(); // or the list would close before the click arrives
  const list = h("ul", {
    id: `${id}-list`,
    role: "listbox",
    "aria-label": "Completions",
    hidden: "",
    mousedown: keepFocus,
  });
  return h("div", { class: "box" }, input, list);
}

/** Makes a form call `act` with the words in its boxes, and with the button that was pressed. */
export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(
      [...form.querySelectorAll("input")].map((input) => input.value.trim() || null),
      event.submitter,
    );
  });
  return form;
}
